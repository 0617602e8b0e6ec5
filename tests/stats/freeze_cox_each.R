# Writes the simulated patients and coxph's answers for test_cox_each.py. Run it in this folder.
# Last run with R 4.2.2 and survival 3.5-3.
library(survival)
set.seed(1)
n <- 90
patients <- data.frame(
  age = round(rnorm(n, 60, 10)), stage = rbinom(n, 1, 0.5), site = sample(1:3, n, TRUE),
  harmful = rbinom(n, 1, 0.3), neutral = rbinom(n, 1, 0.5), level = round(rnorm(n, 200, 30))
)
death <- rexp(n, 0.2 * exp(patients$harmful + 0.03 * (patients$age - 60) + 0.3 * patients$site))
end <- runif(n, 0, 6)
patients$time <- round(2 * pmin(death, end)) / 2 # Many ties, some of them at 0.
patients$event <- as.integer(death <= end)
patients$rare <- as.integer(seq_len(n) %in% which(patients$event == 1)[1:2])
patients$gappy <- ifelse(runif(n) < 0.3, NA, rbinom(n, 1, 0.4))
patients$never_dies <- as.integer(patients$event == 0 & patients$time > 1 & runif(n) < 0.5)
patients$age[1:3] <- NA
write.csv(patients, "cox_each_patients.csv", row.names = FALSE)

models <- c(alone = "1", adjusted = "age + stage", stratified = "age + strata(site)")
rows <- list()
for (model in names(models)) {
  for (feature in c("harmful", "neutral", "level", "rare", "gappy", "never_dies")) {
    known <- patients[!is.na(patients[[feature]]), ]
    without <- coxph(as.formula(paste("Surv(time, event) ~", models[model])), known)
    formula <- as.formula(paste("Surv(time, event) ~", feature, "+", models[model]))
    fit <- suppressWarnings(coxph(formula, known))
    score <- coxph(formula, known, init = c(0, coef(without)), iter.max = 0)$score
    gain <- 2 * (fit$loglik[2] - tail(without$loglik, 1))
    residual <- residuals(without, "martingale")
    linear <- lm(as.formula(paste(feature, "~", models[model])), known)
    permuted <- sum(resid(linear) * residual)^2 / (sigma(linear)^2 * sum(residual^2))
    limits <- summary(fit)$conf.int[1, ]
    rows[[paste(model, feature)]] <- data.frame(
      model, feature, ratio = limits[1], low = limits[3], high = limits[4],
      p = summary(fit)$coefficients[1, 5],
      p_likelihood_ratio = pchisq(gain, 1, lower.tail = FALSE),
      p_score = pchisq(score, 1, lower.tail = FALSE),
      p_permutation = pchisq(permuted, 1, lower.tail = FALSE)
    )
  }
}
write.csv(do.call(rbind, rows), "cox_each_coxph.csv", row.names = FALSE)
