# The baseline of benchmarks/cox.py: cv.glmnet in each outer fold. Usage: Rscript cox.R FOLDER
suppressMessages({library(glmnet); library(survival)})
path <- function(name) file.path(commandArgs(TRUE)[1], name)
y <- read.delim(path("outcome.tsv"))
x <- matrix(readBin(path("expression.bin"), "double", file.size(path("expression.bin")) / 8), nrow(y))
# A column for each outer fold: the inner fold of each training patient, and 0 for the test ones.
folds <- read.delim(path("folds.tsv"))
ridge <- read.delim(path("ridge.tsv"))
lasso <- read.delim(path("lasso.tsv"))

one_fold <- function(model, inner) {
  train <- inner > 0
  outcome <- Surv(y$time[train], y$event[train])
  arguments <- if (model %in% ridge$model) {
    # netsvm's C is on a Gram matrix that is divided by the number of genes.
    list(alpha = 0, lambda = ncol(x) / (sum(train) * ridge$cost[ridge$model == model]))
  } else {
    list(alpha = 1, nlambda = lasso$steps, lambda.min.ratio = 1 / lasso$span)
  }
  tune <- function(...) cv.glmnet(x[train, ], outcome, family = "cox", foldid = inner[train], ...)
  seconds <- system.time(fit <- suppressWarnings(do.call(tune, arguments)), gcFirst = FALSE)
  risk <- drop(predict(fit, x[!train, ], s = "lambda.min"))
  c_index <- concordance(Surv(time, event) ~ risk, y[!train, ], reverse = TRUE)$concordance
  data.frame(model, seconds = seconds[["user.self"]] + seconds[["sys.self"]], c_index)
}

invisible(one_fold("ridge", folds[[1]]))  # R loads and compiles on the first call.
results <- lapply(c(unique(ridge$model), "lasso"), function(model) {
  do.call(rbind, lapply(folds, one_fold, model = model))
})
write.table(do.call(rbind, results), path("cv.glmnet.tsv"), sep = "\t", row.names = FALSE)
cat("glmnet", format(packageVersion("glmnet")), "\n")
