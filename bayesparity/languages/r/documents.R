# R Markdown and Quarto. knitr reads the document and decides what runs, and hands each chunk's code to us.

# Engines that draw or belong to another side.
IDLE_ENGINES <- c("python", "dot", "tikz", "asy", "mermaid", "ojs")

knit_document <- function(path) {
  lines <- read_lines(path)
  declare_params(lines, state$own_script)
  kept <- lapply(settings <- list(knitr::knit_hooks, knitr::opts_hooks, knitr::opts_chunk, knitr::opts_knit, knitr::opts_template), function(one) one$get())
  on.exit(Map(function(one, values) one$restore(values), settings, kept))
  knitr::render_markdown()
  knitr::knit_hooks$set(evaluate = run_chunk, evaluate.inline = run_inline)
  knitr::opts_hooks$set(engine = function(options) {
    if (tolower(options$engine) %in% IDLE_ENGINES) options$eval <- FALSE
    # A cache would answer for other arguments and draws.
    utils::modifyList(options, list(cache = 0, tidy = FALSE, fig.keep = "none", fig.cap = NULL, fig.alt = NULL))
  })
  header <- front_matter(lines)
  # As rmarkdown and Quarto set them.
  knitr::opts_chunk$set(error = FALSE)
  knitr::opts_chunk$set(c(list(), header$knitr$opts_chunk, header$execute[intersect(c("eval", "error"), names(header$execute))]))
  knitr::opts_knit$set(global.device = TRUE)
  getOption("device")()
  knitr::knit(path, tempfile(), quiet = TRUE, envir = globalenv())
}

front_matter <- function(lines) {
  fences <- grep("^(---|[.]{3})\\s*$", lines)
  if (length(fences) < 2L || any(nzchar(lines[seq_len(fences[[1L]] - 1L)]))) return(list())
  header <- suppressWarnings(yaml::yaml.load(lines[fences[[1L]]:(fences[[2L]] - 1L)], eval.expr = FALSE))
  if (is.list(header)) header
}

declare_params <- function(lines, path) {
  params <- lapply(knitr::knit_params(lines), `[[`, "value")
  for (name in names(params)) {
    if (!(own <- paste0("params$", name)) %in% plan$replacing) next
    run$given[[own]] <- list(place = list(file = path, line = match(TRUE, startsWith(trimws(lines), paste0(name, ":")), 1L)))
    if (own %in% names(state$arguments)) params[name] <- list(argument_like(own, params[[name]]))
  }
  if (length(params)) assign("params", params, globalenv())
}

run_chunk <- function(code, ..., stop_on_error = 2L) {
  statements <- located(unlist(strsplit(paste0(code, "\n"), "\n", fixed = TRUE)))
  options <- knitr::opts_current$get()
  if (plan$prints && (isFALSE(options$include) || isFALSE(options$results) || identical(options$results, "hide"))) {
    sink(nullfile())
    on.exit(sink())
  }
  run_each(lapply(statements, c, tolerant = stop_on_error < 2L))
  list()
}

run_inline <- function(code, envir) {
  run_each(located(code, inline = TRUE), quiet = TRUE)
  ""
}

# knitr does not say where code came from, so its lines are looked up in the document, from the last chunk on.
located <- function(code, inline = FALSE) {
  path <- knitr::current_input(dir = TRUE)
  own <- own_path(path)
  if (is.null(state$documents[[own]])) state$documents[[own]] <- sub("^[\t >]*", "", read_lines(path))
  lines <- state$documents[[own]]
  bare <- sub("^[\t >]*", "", code)
  at <- max(run$reached[[own]], 0L)
  marked <- character()
  for (i in seq_along(code)) {
    found <- if (inline) grep(paste0(bare[[i]], "`"), lines, fixed = TRUE) else if (nzchar(bare[[i]])) which(lines == bare[[i]])
    ahead <- found[found > at - inline]
    line <- c(if (i > 1L && (at + 1L) %in% found) at + 1L, ahead[lines[ahead + 1L] %in% bare[i + 1L]], ahead, found, at + 1L)[[1L]]
    marked <- c(marked, if (i == 1L || line != at + 1L) paste("#line", line), code[[i]])
    at <- line
  }
  run$reached[[own]] <- max(run$reached[[own]], at)
  parse_statements(marked, own)
}

# The R code of the chunks that may run, without running any.
chunk_statements <- function(path) {
  loadNamespace("knitr")
  on.exit({
    knitr::knit_patterns$restore()
    knitr::knit_code$restore()
    knitr:::chunk_counter(reset = TRUE)
  })
  knitr::pat_md()
  knitr::knit_code$restore()
  lines <- read_lines(path)
  chunks <- Filter(function(part) inherits(part, "block"), knitr:::split_file(lines))
  codes <- lapply(chunks, function(chunk) knitr::knit_code$get(chunk$params$label))
  do.call(c, c(list(list()), Map(chunks, codes, f = function(chunk, code) {
    options <- chunk$params
    if (isFALSE(options$eval) || !tolower(c(options$engine, "r")[[1L]]) %in% "r") return(list())
    if (is.character(options$child)) {
      children <- file.path(dirname(path), options$child)
      return(do.call(c, lapply(children[file.exists(children)], chunk_statements)))
    }
    tryCatch(parse_statements(grep("^\\s*<<.*>>\\s*$", code, invert = TRUE, value = TRUE), path), bayesparity_parse = function(condition) list())
  })))
}
