# What a top-level statement reads, changes and does, as far as its text shows. plan.py decides from these.
#
# A string counts as a name that starts with a quote mark: code may use it to find a function, a class or a file.
# The marks are: "defines" (may assign any variable), "sees" (may read any), "state" (changes the session), "seeds",
# "clears" (removes variables that it does not name) and "sinks".

ASSIGNMENTS <- c("<-", "=", "<<-")
ATTACHERS <- c("library", "require")
MAPPERS <- c("lapply", "sapply", "vapply", "mapply", "Map", "map", "walk", "do.call")
DEFINE_GLOBALLY <- c("source", "sys.source", "attach", "data", "sourceCpp", "cppFunction", "load_all")
DEFINE_HERE <- c("assign", "delayedAssign", "makeActiveBinding", "load", "list2env", "eval", "evalq", "%<-%")
OUTER_FRAMES <- c(".GlobalEnv", "globalenv", "parent.frame", "parent.env", "topenv", "sys.frame", "pos", "inherits")
LOOK_UP <- c("get", "get0", "mget", "exists", "dynGet")
SEE_ALL <- c("source", "sys.source", "parse", "str2lang", "str2expression", "as.name", "as.symbol", "globalenv")
CHANGE_SESSION <- c(
  "options", "setwd", "detach", "RNGkind", "RNGversion", "Sys.setenv", "Sys.unsetenv", "Sys.setlocale", ".libPaths",
  "dyn.load", "setClass", "setClassUnion", "setGeneric", "setMethod", "setValidity", "setAs", "setOldClass",
  "registerS3method", ".S3method", "assignInNamespace", "p_load", "load.module", "unload.module", "set.factory",
  "conflict_prefer", "conflicts_prefer", "unzip", "untar", "system", "system2"
)
DISPLAY_OPTIONS <- c("digits", "scipen", "width", "warn", "max.print", "repr.plot.width", "repr.plot.height")
DISPLAY_PACKAGES <- c(
  "ggplot2", "lattice", "bayesplot", "ggmcmc", "mcmcplots", "gridExtra", "cowplot", "patchwork", "ggpubr", "ggthemes",
  "ggridges", "GGally", "RColorBrewer", "viridis", "latex2exp", "corrplot", "plotly", "rgl", "knitr", "rmarkdown",
  "kableExtra", "xtable", "pander", "IRdisplay", "repr", "rstudioapi", "ggdist", "ggrepel", "ggsci", "plot3D",
  "scatterplot3d", "tikzDevice", "extrafont", "showtext", "DT", "gt", "flextable", "stargazer", "beepr"
)
# The position of the file among a writer's arguments, where it is not named.
WRITERS <- c(
  cat = NA, save = NA, capture.output = NA, sink = 1, dir.create = 1, file.create = 1, file.remove = 1, unlink = 1,
  write = 2, writeLines = 2, writeBin = 2, writeChar = 2, write.table = 2, write.csv = 2, write.csv2 = 2, saveRDS = 2,
  dput = 2, dump = 2, file.copy = 2, file.rename = 2, write_csv = 2, write_rds = 2, fwrite = 2, write.model = 2,
  download.file = 2, file = 1, gzfile = 1, close = 1, flush = 1
)

# The name of the function that `x` calls, without its package, or "".
callee <- function(x) {
  if (!is.call(x)) return("")
  head <- x[[1L]]
  if (is.call(head) && callee(head) %in% c("::", ":::")) head <- head[[3L]]
  if (is.symbol(head) || is.character(head)) as.character(head) else ""
}

is_name <- function(x) is.symbol(x) || is.character(x)

# `x` in `names(x$a)[2] <- ...`.
root_of <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2L]]
  if (is_name(target)) as.character(target)
}

# The names that `a <- b <- value` assigns, and the value.
assignment_chain <- function(x) {
  names <- character()
  while (callee(x) %in% ASSIGNMENTS && is_name(x[[2L]])) {
    names <- c(names, as.character(x[[2L]]))
    x <- x[[3L]]
  }
  list(names = names, value = x)
}

unnamed <- function(arguments) if (is.null(names(arguments))) arguments else arguments[!nzchar(names(arguments))]

package_attached_by <- function(x) {
  if (!callee(x) %in% ATTACHERS || length(x) < 2L || "character.only" %in% names(x)) return(NULL)
  if (is_name(x[[2L]])) as.character(x[[2L]])
}

strings_in <- function(x) if (is.character(x)) x else if (is.call(x)) unlist(lapply(as.list(x), strings_in))

quoted <- function(strings) sprintf('"%s', as.character(strings))

file_written_by <- function(name, arguments) {
  named <- arguments[names(arguments) %in% c("file", "con", "path", "to", "destfile")]
  position <- WRITERS[[name]]
  file <- if (length(named)) named[1L] else if (!is.na(position)) unnamed(arguments)[position]
  c(unlist(lapply(file, all.vars)), quoted(unlist(lapply(file, strings_in))))
}

# What a call to one of R's own functions does besides reading its arguments.
effects_of <- function(x, name, in_function) {
  arguments <- as.list(x)[-1L]
  literal <- if (length(arguments) && is.character(arguments[[1L]])) arguments[[1L]]
  found <- list()
  mark <- function(mark) found$marks <<- c(found$marks, mark)

  if (name %in% MAPPERS) {
    passed <- vapply(Filter(is_name, arguments), as.character, "")
    if (any(passed %in% ATTACHERS)) mark("state")
    if (any(passed %in% c(DEFINE_HERE, "source", "attach"))) mark("defines")
    if (any(passed %in% c(LOOK_UP, "source"))) mark("sees")
    if (name == "do.call" && length(arguments) && startsWith(callee(arguments[[1L]]), "paste")) mark("sees")
  }
  if (name %in% ATTACHERS && !(in_function && any(package_attached_by(x) %in% DISPLAY_PACKAGES))) mark("state")
  if (name %in% CHANGE_SESSION) {
    for_display <- name == "options" && in_function && all(names(arguments) %in% DISPLAY_OPTIONS)
    if (!for_display) mark("state")
  }
  if (name %in% DEFINE_GLOBALLY) mark(if (name == "data" && in_function) "state" else "defines")
  if (name %in% DEFINE_HERE) {
    outward <- any(c(all.names(x), names(x)) %in% OUTER_FRAMES) || any(vapply(arguments[-(1:2)], identical, NA, 1))
    named <- length(literal) && name %in% c("assign", "delayedAssign", "makeActiveBinding")
    if (!in_function || outward) if (named) found$changes <- literal else mark("defines")
  }
  if (name %in% LOOK_UP) if (length(literal)) found$reads <- literal else mark("sees")
  if (name %in% SEE_ALL) mark("sees")
  if (name == "set.seed") mark(c("seeds", if (length(arguments) > 1L) "state"))
  if (name == "sink") mark("sinks")
  if (name %in% names(WRITERS)) found$files <- file_written_by(name, arguments)
  found
}

SPECIAL_CALLS <- unique(c(
  MAPPERS, ATTACHERS, CHANGE_SESSION, DEFINE_GLOBALLY, DEFINE_HERE, LOOK_UP, SEE_ALL, names(WRITERS), "set.seed"
))

# `now` is what the statement does itself, and `later` what the functions written in it do when called.
facts_of <- function(statement) {
  now <- new.env()
  later <- new.env()
  add <- function(scope, field, values) {
    facts <- if (is.null(scope)) now else later
    facts[[field]] <- c(facts[[field]], values)
  }

  # `bound` holds the names that are surely assigned by now, so that reading them reads nothing from outside; the
  # result is `bound` afterwards. `scope` is NULL at top level, and in a function it holds the names bound around it.
  walk <- function(x, bound, scope) {
    if (is.symbol(x)) {
      name <- as.character(x)
      if (name == ".GlobalEnv") add(scope, "marks", "sees")
      if (nzchar(name) && !name %in% bound) add(scope, "reads", name)
    } else if (is.character(x)) {
      add(scope, "reads", quoted(x))
      if (grepl("^[^{]*~[^{]*$", x, useBytes = TRUE)) {
        add(list(), "reads", setdiff(strsplit(x, "[^[:alnum:]._]+", useBytes = TRUE)[[1L]], c(bound, "")))
      }
    } else if (is.call(x)) {
      return(walk_call(x, callee(x), bound, scope))
    }
    bound
  }

  walk_each <- function(parts, bound, scope) {
    for (i in seq_along(parts)) walk(parts[[i]], bound, scope)
    bound
  }

  walk_function <- function(parameters, body, bound, scope) {
    around <- if (is.null(scope)) character() else bound
    walk_each(c(as.list(parameters), list(body)), c(around, names(parameters)), list(around))
    bound
  }

  walk_assignment <- function(x, outward, bound, scope) {
    bound <- walk(x[[3L]], bound, scope)
    target <- x[[2L]]
    name <- root_of(target)
    if (is.call(target)) walk(target, if (outward) scope[[1L]] else bound, scope)
    while (is.call(target) && length(target) > 1L) {
      add(scope, "reads", paste0(callee(target), "<-"))
      if (callee(target) %in% c("$", "[[") && any(all.names(target[[2L]]) %in% OUTER_FRAMES)) {
        add(scope, "marks", "defines")
      }
      target <- target[[2L]]
    }
    if (is.null(scope) || outward && !any(name %in% scope[[1L]])) add(scope, "changes", name)
    if (outward) bound else c(bound, name)
  }

  walk_call <- function(x, name, bound, scope) {
    switch(name,
      `function` = return(walk_function(x[[2L]], x[[3L]], bound, scope)),
      `<-` = , `=` = , `<<-` = return(walk_assignment(x, name == "<<-", bound, scope)),
      `::` = , `:::` = return(bound),
      `{` = {
        for (part in as.list(x)[-1L]) bound <- walk(part, bound, scope)
        return(bound)
      },
      `if` = {
        bound <- walk(x[[2L]], bound, scope)
        taken <- walk(x[[3L]], bound, scope)
        return(if (length(x) > 3L) intersect(taken, walk(x[[4L]], bound, scope)) else bound)
      },
      `for` = {
        counter <- as.character(x[[2L]])
        if (is.null(scope)) add(scope, "changes", counter)
        walk(x[[4L]], c(walk(x[[3L]], bound, scope), counter), scope)
        return(bound)
      },
      # A formula or a quoted expression reads its variables when it is used, like a function.
      `~` = , quote = , expression = if (is.null(scope)) add(list(), "reads", all.names(x)),
      local = if (length(x) == 2L) return(walk_function(NULL, x[[2L]], bound, scope)),
      `%<>%` = if (is.null(scope)) add(scope, "changes", root_of(x[[2L]])),
      rm = , remove = if (is.null(scope)) {
        if ("list" %in% names(x)) add(scope, "marks", "clears")
        add(scope, "changes", unlist(lapply(unnamed(as.list(x)[-1L]), root_of)))
        return(bound)
      }
    )
    if (name %in% SPECIAL_CALLS) {
      found <- effects_of(x, name, !is.null(scope))
      found$files <- setdiff(found$files, bound)
      for (field in names(found)) add(scope, field, found[[field]])
    }
    # A local variable does not hide a function of the same name from a call.
    if (nzchar(name)) add(scope, "reads", name) else walk(x[[1L]], bound, scope)
    walk_each(if (name %in% c("$", "@")) list(x[[2L]]) else as.list(x)[-1L], bound, scope)
  }

  # Code too odd or too deep to follow may do anything.
  tryCatch(walk(statement$code, character(), NULL), error = function(e) add(NULL, "marks", c("defines", "sees")))
  tidy <- function(field, facts) iconv(unique(as.character(facts[[field]])), "", "UTF-8", sub = "byte")
  lapply(list(now, later), function(facts) lapply(c("reads", "changes", "files", "marks"), tidy, facts))
}

# Whether code can change a value without assigning to it.
is_mutable <- function(value, depth = 5L) {
  if (is.environment(value) || typeof(value) == "externalptr" || inherits(value, c("data.table", "connection"))) {
    return(TRUE)
  }
  if (typeof(value) == "closure") {
    home <- environment(value)
    if (identical(home, topenv(home))) return(FALSE)
    if ("<<-" %in% all.names(body(value))) return(TRUE)
    # substitute() looks at a binding without forcing a promise.
    value <- lapply(setdiff(names(home), "..."), function(name) do.call(substitute, list(as.name(name), home)))
  }
  is.list(value) && depth > 0L && any(vapply(unclass(value), is_mutable, NA, depth - 1L))
}

mutable_globals <- function() as.character(names(Filter(is_mutable, global_values())))
