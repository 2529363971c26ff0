# glmnet on the folds that panels.py has written. Usage: Rscript panels.R paths|nested|one-path FOLDER
#
# FOLDER holds X.bin (doubles, column by column), labels.txt, sizes.txt and folds.txt. A line of folds.txt has the unit
# for asinh, or 0 if the values need no logarithm, and then a 1 for each training row and a 0 for each test row.
# "paths" prints, for each fold and size: the accuracy of the lasso on the values as they are, then the genes (from 0)
# of the lasso on the logged values. "nested" prints the seconds that a nested cv.glmnet and the final fit take.
# "one-path" prints those of the default path on a fold's training rows, as a mean over the folds.
suppressMessages(library(glmnet))

arguments <- commandArgs(trailingOnly = TRUE)
input <- function(name) file.path(arguments[2], name)
labels <- scan(input("labels.txt"), quiet = TRUE)
sizes <- scan(input("sizes.txt"), quiet = TRUE)
folds <- as.matrix(read.table(input("folds.txt")))
X <- matrix(readBin(input("X.bin"), "double", file.size(input("X.bin")) / 8), nrow = length(labels))
family <- if (length(unique(labels)) > 2) "multinomial" else "binomial"

imputed <- function(values, train) {
  gaps <- which(is.na(values), arr.ind = TRUE)
  means <- colMeans(values[train, ], na.rm = TRUE)
  values[gaps] <- replace(means, is.na(means), 0)[gaps[, 2]]
  values
}

logged <- function(unit) if (unit > 0) asinh(X / unit) else X

# glmnet refuses a class with fewer than two rows.
usable <- function(train, fewest) train & labels %in% as.numeric(names(which(table(labels[train]) >= fewest)))

lasso_path <- function(values, train) {
  suppressWarnings(glmnet(
    values[train, ], factor(labels[train]), family,
    type.multinomial = "grouped", dfmax = max(sizes)
  ))
}

last_within <- function(path, size) max(which(path$df <= size))

# Several genes can join in one step. So that no place stays empty, take the strongest of the first model with enough.
strongest_genes <- function(path, values, size) {
  step <- min(which(path$df >= size), length(path$df))
  by_class <- if (family == "multinomial") path$beta else list(path$beta)
  squares <- Reduce(`+`, lapply(by_class, function(weights) weights[, step]^2))
  used <- which(squares > 0)
  strength <- squares[used] * apply(values[, used, drop = FALSE], 2, var)
  head(used[order(-strength)], size) - 1
}

print_paths <- function(unit, train) {
  plain_values <- imputed(X, train)
  plain <- lasso_path(plain_values, usable(train, 2))
  logs <- imputed(logged(unit), train)
  on_logs <- if (unit > 0) lasso_path(logs, usable(train, 2)) else plain
  training_logs <- logs[train, ]
  guesses <- predict(plain, plain_values[!train, ], type = "class")
  for (size in sizes) {
    accuracy <- mean(as.numeric(guesses[, last_within(plain, size)]) == labels[!train])
    cat(accuracy, strongest_genes(on_logs, training_logs, size), "\n")
  }
}

# Ten folds that spread each class, so that one of three rows keeps two in every inner fit.
cross_validate <- function(unit, train) {
  values <- imputed(logged(unit), train)
  rows <- usable(train, 3)
  inner <- (rank(labels[rows], ties.method = "random") %% 10) + 1
  model <- suppressWarnings(cv.glmnet(
    values[rows, ], factor(labels[rows]),
    family = family, type.multinomial = "grouped", foldid = inner
  ))
  if (any(!train)) predict(model, values[!train, , drop = FALSE], type = "class")
}

for_each_fold <- function(work) for (fold in seq_len(nrow(folds))) work(folds[fold, 1], folds[fold, -1] == 1)

set.seed(0)
if (arguments[1] == "paths") {
  for_each_fold(print_paths)
} else if (arguments[1] == "one-path") {
  one_path <- function(unit, train) glmnet(X[train, ], factor(labels[train]), family)
  warm_up <- one_path(0, folds[1, -1] == 1)
  cat(system.time(for_each_fold(one_path))[["elapsed"]] / nrow(folds), "\n")
} else {
  cat(system.time(for_each_fold(cross_validate))[["elapsed"]], "\n")
}
