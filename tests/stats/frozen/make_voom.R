# Writes voom_counts.csv and voom_samples.csv (simulated), voom_output.csv, and airway_voom.txt.
# Run it in this folder, with the folder of the airway files as its argument.
# Last run with R 4.2.2, limma 3.54.1 and edgeR 3.40.2.
library(edgeR)
set.seed(1)
genes <- 90
samples <- data.frame(
  patient = rep(paste0("p", 1:6), each = 2), visit = c("a", "b"), arm = rep(c("a", "b"), each = 6),
  three = rep(c("a", "b", "c"), 3:5), run = c(1, 2, 2, 1, 1, 1, 2, 2, 1, 2, 2, 2),
  purity = round(runif(12), 2)
)
means <- outer(exp(rnorm(genes, 3.5, 1.8)), runif(12, 0.4, 2))
means <- means * matrix(exp(rnorm(genes * 6, 0, 0.4)), genes)[, rep(1:6, each = 2)]
means[1:15, samples$visit == "b"] <- 4 * means[1:15, samples$visit == "b"]
counts <- matrix(rnbinom(length(means), mu = means, size = 3 * rchisq(genes, 4)), genes)
rownames(counts) <- paste0("g", 1:genes)

by_voom <- function(counts, group, design) {
  kept <- DGEList(counts)[filterByExpr(counts, group = group), , keep.lib.sizes = FALSE]
  lmFit(voom(calcNormFactors(kept), design), design)
}
last_term <- function(fit, ...) {
  table <- topTable(eBayes(fit, ...), ncol(fit), number = Inf, sort.by = "none")
  data.frame(gene = rownames(table), effect = table$logFC, t = table$t, p = table$P.Value)
}
logs <- log2(counts + 1)
gappy <- replace(logs, seq(5, length(logs), 23), NA)
paired <- model.matrix(~ patient + factor(run) + purity + visit, samples)
arms <- samples$arm[!duplicated(samples$patient)]
of_three <- by_voom(counts, samples$three, model.matrix(~ 0 + three, samples))
cases <- list(
  unpaired = last_term(by_voom(counts, samples$visit, model.matrix(~visit, samples))),
  paired = last_term(by_voom(counts, samples$visit, paired)),
  replicates = last_term(by_voom(sumTechReps(counts, samples$patient), arms, model.matrix(~arms))),
  three = last_term(contrasts.fit(of_three, c(-3 / 8, 1, -5 / 8))),
  paired_logs = last_term(lmFit(logs, paired), trend = TRUE),
  gappy_logs = last_term(lmFit(gappy, paired), trend = TRUE),
  replicate_logs = last_term(lmFit(avearrays(logs, samples$patient), model.matrix(~arms)), trend = TRUE)
)
results <- do.call(rbind, Map(cbind, case = names(cases), cases))
results[3:5] <- signif(results[3:5], 7)
write.csv(results, "voom_output.csv", row.names = FALSE, quote = FALSE)
write.csv(counts, "voom_counts.csv", quote = FALSE)
write.csv(samples, "voom_samples.csv", row.names = FALSE, quote = FALSE)

# Himes and others (2014): the genes that dexamethasone changes in four pairs, at q < 0.05.
folder <- commandArgs(trailingOnly = TRUE)
counts <- as.matrix(read.csv(file.path(folder, "airway_rawcounts.csv"), row.names = 1))
samples <- read.csv(file.path(folder, "airway_metadata.csv"))
tests <- last_term(by_voom(counts, samples$dex, model.matrix(~ celltype + dex, samples)))
writeLines(tests$gene[p.adjust(tests$p, "BH") < 0.05], "airway_voom.txt")
