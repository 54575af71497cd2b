# Writes a small simulated cohort, and what R makes of it. Run in this folder: Rscript make.R
suppressMessages({library(survival); library(glmnet); library(riskRegression); library(metafor)})
save <- function(table, name) {
  write.table(table, paste0(name, ".tsv"), sep = "\t", quote = FALSE, row.names = FALSE)
}

set.seed(1)
n <- 120
genes <- round(matrix(rnorm(n * 12), n) + rnorm(n) / 2, 2)
colnames(genes) <- paste0("g", 1:12)
d <- data.frame(age = round(rnorm(n, 60, 10)), rare = rep(c(1, 0), c(5, n - 5)), stratum = 1:n %% 2)
score <- genes[, 1] - 0.7 * genes[, 2] + 0.03 * (d$age - 60) + 4 * d$rare
failure <- rexp(n, exp(score) / 8)
censoring <- runif(n, 0, 15)
d$exact_time <- round(pmin(failure, censoring), 6)
d$time <- round(d$exact_time)  # Many ties, and times of 0.
d$event <- as.numeric(failure <= censoring)
d$label <- as.numeric(failure < 5)
d$weight <- round(runif(n, 0.5, 2), 2)
d$risk <- round(plogis(score - 0.5), 2) * 0.98 + 0.01
save(cbind(d, genes), "cohort")

tight <- coxph.control(eps = 1e-11, toler.chol = 1e-13, iter.max = 100)
fit <- coxph(Surv(time, event) ~ g1 + age + rare + strata(stratum), cbind(d, genes), control = tight)
save(data.frame(coef = coef(fit), se = sqrt(diag(vcov(fit))), loglik = fit$loglik[2]), "coxph")

save(data.frame(z = apply(genes, 2, function(gene) {
  one <- coxph(Surv(time, event) ~ gene + strata(stratum), d)
  sign(coef(one)) * sqrt(one$score)
})), "score_test")
save(data.frame(residual = resid(coxph(Surv(time, event) ~ strata(stratum), d))), "martingale")

fixed <- coxph(Surv(time, event) ~ risk, d, ties = "breslow", init = 2, iter.max = 0)
curve <- survfit(fixed, data.frame(risk = 0))
save(data.frame(time = curve$time, hazard = curve$cumhaz)[curve$n.event > 0, ], "breslow")

save(t(sapply(c(0.01, 0.3, 10), function(cost) {
  penalised <- Surv(time, event) ~ ridge(genes, theta = 1 / cost, scale = FALSE) + age + strata(stratum)
  c(cost = cost, setNames(coef(coxph(penalised, d, control = tight)), c(colnames(genes), "age")))
})), "ridge")

# glmnet has Breslow's rule for ties, so it gets the times without ties. It scales the weights to
# sum to 1, and the penalty factors to sum to the number of columns.
costs <- c(0.03, 0.1, 0.5)
x <- cbind(genes, age = d$age)
net <- function(family, y, weights, alpha) {
  fit <- glmnet(x, y, family, weights = weights, alpha = alpha, standardize = FALSE, thresh = 1e-16,
                lambda = 12 / 13 / (sum(weights) * costs), penalty.factor = rep(1:0, c(12, 1)))
  intercept <- if (family == "cox") 0 else fit$a0
  data.frame(family, alpha, cost = costs, intercept, t(as.matrix(fit$beta)))
}
save(do.call(rbind, lapply(c(1, 0.3), function(alpha) rbind(
  net("cox", Surv(d$exact_time, d$event), rep(1, n), alpha),
  net("binomial", d$label, d$weight, alpha)
))), "glmnet")

horizons <- c(2.5, 6.5)
scored <- Score(list(cbind(d$risk, d$risk)), Hist(time, event) ~ 1, d, times = horizons, null.model = FALSE)
save(data.frame(
  horizon = horizons, auc = scored$AUC$score$AUC, brier = scored$Brier$score$Brier,
  c_index = concordance(Surv(time, event) ~ risk, d, reverse = TRUE)$concordance
), "measures")

curve <- survfit(Surv(time, event) ~ 1, d, conf.type = "log-log")
save(with(curve, data.frame(
  time, survival = surv, at_risk = n.risk, censored = n.censor, low = lower, high = upper
)), "kaplan_meier")

d$score <- genes[, 1] / sqrt(mean((genes[, 1] - mean(genes[, 1]))^2))
d$stage <- factor(ifelse(d$rare == 1, "iv", ifelse(1:n %% 3 == 0, "i", "ii")), c("ii", "i", "iv"))
full <- coxph(Surv(time, event) ~ score + age + stage, d, control = tight)
test <- anova(coxph(Surv(time, event) ~ age + stage, d, control = tight), full)
save(data.frame(
  hazard_ratio = exp(coef(full)), low = exp(confint(full)[, 1]), high = exp(confint(full)[, 2]),
  p_value = coef(summary(full))[, 5], chi_squared = test$Chisq[2], test_p = test[2, 4],
  log_rank_p = 1 - pchisq(survdiff(Surv(time, event) ~ I(score > 0), d)$chisq, 1)
), "multivariable")

by_horizon <- coxph(Surv(pmin(time, 6.5), event * (time <= 6.5)) ~ log(-log(1 - risk)), d)
save(data.frame(
  cox_slope = coef(by_horizon), cox_low = confint(by_horizon)[1],
  logistic_slope = coef(glm(label ~ qlogis(risk), binomial, d))[2],
  observed_expected = (1 - summary(curve, times = 6.5)$surv) / mean(d$risk)
), "calibration")

save(do.call(rbind, lapply(c("time", "exact_time"), function(clock) {
  test <- cox.zph(coxph(Surv(d[[clock]], event) ~ score, d, control = tight))$table
  data.frame(clock, chi_squared = test[1, "chisq"], p_value = test[1, "p"])
})), "proportional_hazards")

# Every third event is of another kind.
d$status <- d$event * (1 + (1:n %% 3 == 0))
incidence <- survfit(Surv(time, factor(status)) ~ 1, d)
save(with(incidence, data.frame(time, risk = pstate[, 2], error = std.err[, 2])), "aalen_johansen")
scored <- Score(
  list(cbind(d$risk, d$risk)), Hist(time, status) ~ 1, d, times = horizons, null.model = FALSE, cause = 1
)
slope <- cmprsk::crr(d$exact_time, d$status, d$score, gtol = 1e-10)
save(data.frame(
  horizon = horizons, auc = scored$AUC$score$AUC, brier = scored$Brier$score$Brier, slope = slope$coef,
  baseline = sapply(horizons, function(time) sum(slope$bfitj[slope$uftime <= time]))
), "competing")

gains <- list(alike = c(0.011, 0.012, 0.013), unlike = c(-0.06, 0.01, 0.09))
errors <- list(alike = c(0.02, 0.02, 0.02), unlike = c(0.01, 0.02, 0.04))
save(do.call(rbind, lapply(names(gains), function(case) {
  fit <- rma(gains[[case]], sei = errors[[case]], method = "PM", test = "adhoc", control = list(tol = 1e-12))
  i2 <- rma(gains[[case]], sei = errors[[case]], method = "DL")$I2 / 100
  data.frame(case, gain = gains[[case]], error = errors[[case]], mean = fit$b[1], low = fit$ci.lb, p_value = fit$pval, i2)
})), "metafor")
