# Marks the start of each function and each branch, as the code is about to be evaluated.

QUOTING <- c("quote", "bquote", "substitute", "expression", "alist", "~")
TESTING <- c("if", "while", "ifelse", "stopifnot", "match.arg")
log <- list2env(list(points = list(), tests = list(), told = 0L))
numbers <- new.env()
hits <- new.env()

marker <- function(site, kind, text) {
  site$count$n <- site$count$n + 1L
  key <- paste(site$count$key, site$count$n)
  if (is.null(numbers[[key]])) {
    log$points <- c(log$points, list(c(site$file, site$line, site$owner, kind, text)))
    numbers[[key]] <- length(log$points)
  }
  # The operator itself, which no name of the user's can mask.
  as.call(list(`[[<-`, hits, as.character(numbers[[key]]), TRUE))
}

arm <- function(code, site, kind, text = "") {
  inner <- attr(code, "srcref")
  if (kind != "function" && is.list(inner)) site$line <- inner[[min(2L, length(inner))]][[1L]]
  call("{", marker(site, kind, text), marked(code, site))
}

short <- function(code) deparse(code, 60L, nlines = 1L)

constants_in <- function(x) {
  if (is.call(x)) unlist(lapply(as.list(x)[-1L], constants_in), FALSE) else if (is.atomic(x) && length(x) == 1L) list(x)
}

note_test <- function(code, constants = constants_in(code)) {
  log$tests[[length(log$tests) + 1L]] <- list(names = all.vars(code), constants = constants)
}

marked <- function(x, site) {
  if (!is.call(x) || (name <- callee(x)) %in% QUOTING) return(x)
  if (name %in% TESTING && length(x) > 1L) note_test(if (name %in% c("stopifnot", "match.arg")) x else x[[2L]])
  if (name %in% ASSIGNMENTS && length(x) == 3L && callee(x[[3L]]) == "function" && !nzchar(site$owner)) {
    site$owner <- short(x[[2L]])
  }
  if (name == "function") {
    x[[3L]] <- arm(x[[3L]], site, "function")
  } else if (name == "if") {
    otherwise <- if (length(x) > 3L) x[[4L]] else quote(invisible())
    x <- call("if", x[[2L]], arm(x[[3L]], site, "true", short(x[[2L]])), arm(otherwise, site, "false", short(x[[2L]])))
  } else if (name %in% c("for", "while")) {
    x[[length(x)]] <- arm(x[[length(x)]], site, "loop")
  } else {
    references <- if (name == "{") attr(x, "srcref")
    labels <- if (is.null(names(x))) character(length(x)) else names(x)
    if (name == "switch" && length(x) > 1L) note_test(x[[2L]], as.list(setdiff(labels[-(1:2)], "")))
    for (i in seq_along(x)[-1L]) {
      if (identical(x[[i]], quote(expr = )) || identical(x[[i]], quote(...))) next
      if (length(references) >= i) site$line <- references[[i]][[1L]]
      is_case <- name == "switch" && i > 2L
      x[i] <- list(if (is_case) arm(x[[i]], site, "case", labels[[i]]) else marked(x[[i]], site))
    }
  }
  x
}

site_at <- function(file, line, key, owner = "") {
  list(file = file, line = line, owner = owner, count = list2env(list(key = key, n = 0L)))
}

state$rewrite <- function(statement) {
  place <- statement$place
  marked(statement$runs, site_at(place$file, place$line, paste(place$file, place$line, statement$source[[2L]])))
}

# A package's functions are marked only as they are looked up.
mark_package <- function(package) {
  space <- asNamespace(package)
  methods <- space[[".__S3MethodsTable__."]]
  lapply(ls(space, all.names = TRUE), function(name) {
    original <- space[[name]]
    if (typeof(original) != "closure" || !is.null(attributes(original))) return()
    unlockBinding(name, space)
    delayedAssign(name, assign.env = space, {
      body(original) <- arm(body(original), site_at(package, 0L, name, name), "function")
      original
    })
    if (exists(name, methods, inherits = FALSE)) delayedAssign(name, space[[name]], assign.env = methods)
  })
}

if (length(package) && !package %in% state$bundled) mark_package(package)

list(
  take = function() {
    new <- log$points[seq_along(log$points) > log$told]
    log$told <- length(log$points)
    hit <- names(hits)
    rm(list = hit, envir = hits)
    list(points = as.character(unlist(new)), hit = as.numeric(hit))
  },
  # The constants in conditions, and for each parameter its constant default and the texts that it is tested against.
  signature = function(name) {
    fun <- if (length(name)) find_function(name, package)
    method <- if (is.function(fun)) utils::getS3method(name, "default", optional = TRUE, envir = environment(fun))
    parameters <- c(if (is.function(fun)) formals(args(fun)), if (is.function(method)) formals(args(method)))
    parameters <- parameters[!duplicated(names(parameters)) & names(parameters) != "..."]
    constants <- function(tests, keep) unique(unlist(Filter(keep, unlist(lapply(tests, `[[`, "constants"), FALSE))))
    defaults <- lapply(parameters, function(code) {
      if (identical(code, quote(T)) || identical(code, quote(F)) || is_constant(code)) try(eval(code, baseenv()), TRUE)
    })
    list(
      numbers = as.numeric(constants(log$tests, is.numeric)),
      flags = as.character(names(Filter(is.logical, defaults))),
      defaults = Filter(function(value) length(value) && is.atomic(value) && !is.object(value), defaults),
      texts = sapply(names(parameters), simplify = FALSE, function(name) {
        as.character(constants(Filter(function(test) name %in% test$names, log$tests), is.character))
      })
    )
  }
)
