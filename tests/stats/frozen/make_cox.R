# Writes cox_patients.csv (simulated), cox_r.csv and strata_r.csv.
# Run in this folder: R 4.2.2, survival 3.5-3.
library(survival)
set.seed(1)
n <- 120
d <- data.frame(
  group = sample(c("ABC", "GCB", "Unclassified"), n, TRUE),
  age = round(rnorm(n, 62, 12)),
  ipi = sample(c("high", "low", "low", "middle"), n, TRUE)
)
# Whole months make ties, and ABC's other shape makes its hazard not proportional.
scale <- 4 * exp(-0.03 * (d$age - 62) - (d$ipi == "high"))
death <- rweibull(n, ifelse(d$group == "ABC", 0.6, 1.4), scale)
end <- runif(n, 1, 10)
d$time <- ceiling(pmin(death, end) * 12) / 12
d$event <- as.integer(death < end)
d$age[1:3] <- NA
write.csv(d, "cox_patients.csv", row.names = FALSE, quote = FALSE)

d <- na.omit(d)
d$group <- relevel(factor(d$group), "GCB")
d$ipi <- relevel(factor(d$ipi), "low")
fit <- coxph(Surv(time, event) ~ group + age + ipi, d)
zph <- cox.zph(fit, terms = FALSE)$table[, "p"]
out <- cbind(summary(fit)$conf.int[, c(1, 3, 4)], coef(summary(fit))[, 5], head(zph, -1))
groups_p <- anova(coxph(Surv(time, event) ~ age + ipi, d), fit)[2, 4]
out <- rbind(out, model = c(NA, NA, NA, groups_p, tail(zph, 1)))
colnames(out) <- c("ratio", "low", "high", "p", "p_proportional")
write.csv(out, "cox_r.csv", quote = FALSE)

# The same patients, in strata of the IPI.
fit <- coxph(Surv(time, event) ~ group + age + strata(ipi), d)
crude <- coxph(Surv(time, event) ~ group + strata(ipi), d)
figures <- c(
  logrank_p = survdiff(Surv(time, event) ~ group + strata(ipi), d)$pvalue,
  ratio = exp(coef(crude))[[1]],
  adjusted_ratio = exp(coef(fit))[[1]],
  groups_p = anova(coxph(Surv(time, event) ~ age + strata(ipi), d), fit)[2, 4],
  proportional_p = cox.zph(fit)$table["GLOBAL", "p"]
)
write.csv(cbind(figures), "strata_r.csv", quote = FALSE)
