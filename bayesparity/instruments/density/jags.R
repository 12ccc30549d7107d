# A JAGS model's chains, and its log density at given points.

quietly <- function(action) suppressWarnings(suppressMessages(action))

compiled <- function(text, data, ...) {
  connection <- textConnection(text)
  on.exit(close(connection))
  quietly(rjags::jags.model(connection, data, ..., n.adapt = 0, quiet = TRUE))
}

traces <- function(model, names, count, thin = 1L) {
  found <- quietly(rjags::jags.samples(model, names, count * thin, thin, progress.bar = "none"))
  lapply(found, function(trace) array(trace, unname(utils::head(dim(trace), -1L))))
}

# The text of an error, in place of the result.
tried <- function(action) tryCatch(action, error = function(condition) gsub("\\s+", " ", conditionMessage(condition)))

started <- function(text, data, inits, seed) {
  # JAGS's seed is mixed with the run's, and a model file has had no run.
  state$run_seed <- seed
  inits <- as.list(inits)
  inits <- c(inits[!startsWith(as.character(names(inits)), ".RNG")], .RNG.name = "base::Mersenne-Twister", .RNG.seed = seed)
  compiled(text, data, inits)
}

outline <- function(text, data, inits) tried({
  quietly(rjags::load.module("dic", quiet = TRUE))
  model <- started(text, data, inits, 1L)
  sampled <- as.character(unlist(rjags::list.samplers(model)))
  list(state = model$state()[[1L]], data = model$data(), sampled = sampled, traces = traces(model, stats::variable.names(model), 50L))
})

chain <- function(text, data, inits, seed, names, count, thin) tried({
  quietly(rjags::load.module("glm", quiet = TRUE))
  model <- started(text, data, inits, seed)
  quietly(rjags::adapt(model, 100L * thin, end.adaptation = TRUE, progress.bar = "none"))
  stats::update(model, 100L * thin, progress.bar = "none")
  traces(model, names, count, thin)
})

# With every free node given as data, the deviance of each node is -2 times its log density, constants included.
# `points` has a matrix for each variable, with a column for each point. So does the result.
evaluated <- function(text, data, points, shapes, names, sizes) {
  file <- tempfile()
  writeLines(text, file)
  on.exit(unlink(file))
  count <- ncol(points[[1L]])
  values <- lapply(sizes, function(size) matrix(NaN, size, count))
  deviances <- NULL
  for (at in seq_len(count)) {
    for (name in names(points)) data[[name]] <- array(points[[name]][, at], shapes[[name]])
    found <- tried({
      model <- quietly(rjags::jags.model(file, data, n.adapt = 0, quiet = TRUE))
      # jags.samples() drops the names of the nodes.
      .Call("set_monitors", model$ptr(), "deviance", list(NULL), list(NULL), 1L, "mean", PACKAGE = "rjags")
      if (length(names)) {
        whole <- vector("list", length(names))
        .Call("set_monitors", model$ptr(), names, whole, whole, 1L, "trace", PACKAGE = "rjags")
      }
      .Call("update", model$ptr(), 1L, PACKAGE = "rjags")
      traced <- .Call("get_monitored_values", model$ptr(), "trace", PACKAGE = "rjags")
      for (name in names) values[[name]][, at] <- traced[[name]]
      .Call("get_monitored_values_flat", model$ptr(), "mean", PACKAGE = "rjags")$deviance
    })
    if (is.character(found)) {
      problem <- found
      next
    }
    .Call("clear_console", model$ptr(), PACKAGE = "rjags")
    if (is.null(deviances)) deviances <- matrix(NaN, length(found), count, dimnames = list(names(found), NULL))
    deviances[, at] <- found[rownames(deviances)]
  }
  list(deviances = if (is.null(deviances)) problem else deviances, values = values)
}

environment()
