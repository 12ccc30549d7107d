# Taking a model and its data at the call that would fit it, and ending the code there.

seen <- new.env()

take <- function(engine, text, file, data, inits = NULL) {
  if (is.environment(data)) {
    words <- unique(unlist(strsplit(text, "[^[:alnum:]._]+")))
    data <- mget(words[nzchar(words)], data, mode = "numeric", ifnotfound = list(NULL), inherits = engine == "Stan")
  }
  if (is.character(data) && length(data) == 1L && endsWith(data, ".json")) data <- jsonlite::fromJSON(data)
  if (is.character(data)) data <- mget(data, globalenv())
  data <- lapply(as.list(data), function(one) if (is.data.frame(one)) data.matrix(one) else if (is.factor(one)) as.integer(one) else one)
  if (engine == "Stan") data <- lapply(data, function(one) if (is.list(one)) stacked(one) else one)
  data <- Filter(function(one) is.numeric(one) || is.logical(one), data)
  seen$data <- lapply(data, function(one) `dim<-`(as.double(one), dim(one)))
  if (is.function(inits)) inits <- if ("chain" %in% names(formals(inits))) inits(chain = 1L) else inits()
  seen$inits <- if (length(inits) && is.null(names(inits))) inits[[1L]] else inits
  place <- whereabouts()
  file <- if (is.character(file) && file.exists(file)) without_mirror(normalizePath(file)) else ""
  seen$model <- c(engine, paste(text, collapse = "\n"), file, place$file, place$line)
  interrupt("quit", "the call that fits the model", status = 0)
}

# Stan reads a list of like arrays as one array with a new first axis.
stacked <- function(items) {
  whole <- simplify2array(items, except = NULL)
  if (is.numeric(whole) && length(dim(whole)) > 1L) aperm(whole, c(length(dim(whole)), seq_len(length(dim(whole)) - 1L))) else whole
}

# R2jags and jagsUI come to this too.
when_loaded("rjags", function(package) {
  replace_function(package, "jags.model", function(original) function(file, data = NULL, inits = NULL, ...) {
    if (isTRUE(seen$armed)) take("JAGS", readLines(file, warn = FALSE), file, data, inits)
    original(file, data, inits, ...)
  })
})

# Nothing is compiled by rstan: its models only hold their code.
stan_code <- function(file, model_code) if (is.character(file)) readLines(file, warn = FALSE) else model_code

when_loaded("rstan", function(package) {
  replace_function(package, "stan_model", function(original) function(file = NULL, model_code = "", ...) {
    if (!isTRUE(seen$armed)) return(if (is.null(file)) original(model_code = model_code, ...) else original(file, ...))
    structure(list(code = stan_code(file, model_code), file = file), class = "uncompiled")
  })
  for (name in c("sampling", "optimizing", "vb")) {
    replace_function(package, name, function(original) function(object, data = parent.frame(), ...) {
      if (inherits(object, "uncompiled")) take("Stan", object$code, object$file, data)
      if (isTRUE(seen$armed)) take("Stan", object@model_code, NULL, data)
      if (missing(data)) original(object, ...) else original(object, data = data, ...)
    })
  }
  replace_function(package, "stan", function(original) function(file = NULL, model_name, model_code = "", fit, data = parent.frame(), ...) {
    if (isTRUE(seen$armed)) take("Stan", stan_code(file, model_code), file, data)
    eval.parent(`[[<-`(sys.call(), 1L, original))
  })
})

when_loaded("cmdstanr", function(package) {
  replace_function(package, "cmdstan_model", function(original) function(stan_file = NULL, ...) {
    if (is.null(stan_file)) return(original(...))
    code <- readLines(stan_file, warn = FALSE)
    fit <- function(method) function(data = NULL, ...) {
      if (isTRUE(seen$armed)) take("Stan", code, stan_file, data)
      original(stan_file)[[method]](data = data, ...)
    }
    fits <- sapply(c("sample", "optimize", "variational", "laplace", "pathfinder"), fit)
    c(fits, code = function() code, print = function(...) writeLines(code), compile = function(...) NULL, check_syntax = function(...) TRUE)
  })
})

# With `empty = TRUE`, brms writes the program and its data, and fits nothing.
when_loaded("brms", function(package) {
  replace_function(package, "brm", function(original) function(...) {
    call <- `[[<-`(sys.call(), 1L, original)
    if (!isTRUE(seen$armed)) return(eval.parent(call))
    call[c("empty", "file")] <- list(TRUE, NULL)
    fit <- eval.parent(call)
    take("Stan", as.character(brms::stancode(fit)), NULL, unclass(brms::standata(fit)))
  })
})

seen
