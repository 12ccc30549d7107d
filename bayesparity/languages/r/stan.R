# rstan and cmdstanr, and brms through them: Stan's seeds follow the run's, and a model is compiled once for all runs.

intercept_stan <- function() {
  when_loaded("rstan", function(package) {
    precede(package, "stan", bquote(if (!missing(seed)) seed <- .(stan_seed)(seed)))
    for (name in c("sampling", "vb", "optimizing", "gqs")) replace_function(package, name, with_stan_seed)
    keep_rstan_models(package)
  })
  when_loaded("cmdstanr", function(package) {
    precede(package, "maybe_generate_seed", bquote(seed <- .(stan_seed)(seed)))
    replace_function(package, "cmdstan_model", with_lasting_folder)
  })
}

# Where none is given, or NA, the package takes one from R's generator.
stan_seed <- function(seed) {
  own <- suppressWarnings(as.numeric(seed))
  if (!length(own) || anyNA(own) || is.null(state$run_seed)) return(seed)
  state$drew <- TRUE
  note_seed()
  as.integer(mixed_seed(own))
}

with_stan_seed <- function(original) {
  function(object, ..., seed) if (missing(seed)) original(object, ...) else original(object, ..., seed = stan_seed(seed))
}

# What these name may change between runs, so such a program is compiled each time.
uses_other_files <- function(code) any(grepl("#include", code, fixed = TRUE))

# rstan looks for a compiled model among variables and files, which each run starts without.
keep_rstan_models <- function(package) {
  models <- list()
  replace_function(package, "stan_model", function(original) function(...) {
    frame <- environment()
    # rstan's stan() passes on a `file` that is missing.
    present <- Filter(function(at) !eval(bquote(missing(.(as.name(paste0("..", at))))), frame), seq_len(...length()))
    given <- lapply(present, function(at) eval(bquote(...elt(.(at))), frame))
    names(given) <- ...names()[present]
    given <- as.list(match.call(original, as.call(c(original, given))))[-1L]
    is_file <- is.character(given[["file"]]) && file.exists(given[["file"]])
    code <- if (is_file) readLines(given[["file"]], warn = FALSE) else c(given[["model_code"]], given[["stanc_ret"]]$model_code)
    key <- list(as.character(code), given[setdiff(names(given), c("file", "model_code", "stanc_ret"))])
    for (known in models) if (identical(known$key, key)) return(invisible(known$model))
    # Only the run that compiles would otherwise draw the names of temporary files.
    stream <- random_state()
    model <- do.call(original, given)
    if (!is.null(stream)) assign(".Random.seed", stream, globalenv())
    if (length(code) && !uses_other_files(code)) models[[length(models) + 1L]] <<- list(key = key, model = model)
    invisible(model)
  })
}

# cmdstanr builds beside the program, where a run's files are undone, unless it is given a folder.
with_lasting_folder <- function(original) {
  keys <- list()
  function(stan_file = NULL, ...) {
    options <- list(...)
    code <- if (is.character(stan_file) && isTRUE(file.exists(stan_file))) readLines(stan_file, warn = FALSE)
    if (!length(code) || uses_other_files(code) || any(c("dir", "exe_file", "user_header") %in% names(options))) {
      return(original(stan_file, ...))
    }
    key <- list(code, options)
    place <- Position(function(known) identical(known, key), keys, nomatch = length(keys) + 1L)
    keys[[place]] <<- key
    dir.create(folder <- file.path(tempdir(), "compiled", place), showWarnings = FALSE, recursive = TRUE)
    # A program that each run writes again would look newer than what was built from it.
    for (built in list.files(folder, full.names = TRUE)) Sys.setFileTime(built, Sys.time())
    original(stan_file, ..., dir = folder)
  }
}
