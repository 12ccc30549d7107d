# Guarding what a cut statement may have changed. A guard carries the keys of the statements that it stands for.

R_PACKAGES <- c("base", "stats", "utils", "methods", "graphics", "grDevices", "parallel", "tools")
SHOWING <- c(
  "print", "cat", "summary", "str", "head", "plot", "save", "saveRDS", "write.csv", "$", "@", "[", "[[", "(", "c", ":",
  "<-", "=", "mean", "round", "paste", "density", getNamespaceExports("graphics")
)
WRITING <- paste0(
  "write|save|export|^(cat|sink|dput|dump|unlink|system2?|pipe|capture.output|download.file|unzip|untar|dir.create)$",
  "|^file[.](append|copy|create|link|remove|rename|symlink)$"
)
ANY_FILE <- "*"

# The file that a call to a writing function names in so many words, none for the console, or else `ANY_FILE`.
destination_of <- function(x, name) {
  fun <- get0(if (startsWith(name, "write.csv")) "write.table" else name, parent.env(globalenv()), mode = "function")
  parameter <- if (typeof(fun) == "closure") intersect(c("file", "con"), names(formals(fun)))
  given <- if (length(parameter)) tryCatch(as.list(match.call(fun, x, envir = emptyenv())), error = function(condition) NULL)
  if (is.null(given)) return(ANY_FILE)
  to <- c(given, formals(fun))[parameter[[1L]]]
  if (callee(to[[1L]]) == "file.path") to <- as.list(to[[1L]])[length(to[[1L]])]
  if (is.null(to[[1L]]) || callee(to[[1L]]) %in% c("stdout", "stderr")) return(NULL)
  if (is.character(to[[1L]])) setdiff(to[[1L]], "") else ANY_FILE
}

# The packages, other than R's own, whose functions the code calls.
packages_called <- function(reach) {
  homes <- lapply(setdiff(reach$calls, ""), function(name) {
    fun <- get0(name, parent.env(globalenv()), mode = "function")
    if (typeof(fun) == "closure" && is.null(peek(name))) environmentName(topenv(environment(fun)))
  })
  setdiff(c(unlist(homes), reach$packages), c(R_PACKAGES, "R_GlobalEnv"))
}

# The names that a statement reaches, with the variables that it `changes` if it does all that it could.
effects_of <- function(code, at_most = FALSE) {
  reach <- names_reached(code, at_most)
  reach$packages <- packages_called(reach)
  reach$writes <- any(grepl(WRITING, c(reach$calls, reach$reads)))
  values <- lapply(c(reach$reads, setdiff(reach$calls, "")), peek)
  reach$files <- c(reach$strings, unlist(Filter(function(value) is.character(value) && length(value) < 100L, values)))
  # data.table changes even plain data frames in place.
  by_reference <- ":=" %in% reach$calls || "data.table" %in% reach$packages
  can_change <- function(part) {
    if (is.data.frame(part)) by_reference || inherits(part, "data.table") && length(reach$packages) else !is.function(part)
  }
  exposed <- if (!all(reach$calls %in% SHOWING)) Filter(can_change, parts_of(values))
  shares <- function(name) any(vapply(parts_of(peek(name)), is_among, NA, exposed))
  reach$changes <- c(reach$assigns, if (length(exposed)) Filter(shares, names(globalenv())))
  reach
}

# The most that a statement may do if it is cut for the sake of time. `unclear` is what no guard could stand in for.
unfinished_effects <- function(code) {
  effects <- effects_of(code, at_most = TRUE)
  # Functions that are handed to others, whose arguments are therefore unknown.
  passed <- setdiff(effects$reads, c(names(globalenv()), effects$assigns))
  values <- lapply(c(effects$reads, setdiff(effects$calls, "")), peek)
  held <- lapply(Filter(is.environment, parts_of(values)), function(home) {
    names <- Filter(function(name) !bindingIsActive(name, home), setdiff(ls(home, all.names = TRUE), "..."))
    lapply(names, function(name) do.call(substitute, list(as.name(name), as.environment(home))))
  })
  # These change even a vector in place, and with it every variable that shares its memory.
  in_place <- if ("data.table" %in% effects$packages) intersect(c(effects$calls, passed), c("setattr", "setDT", "setnafill"))
  effects$unclear <- c(
    effects$unclear, effects$beyond, intersect(passed, c(setdiff(UNCLEAR, "data"), CALLING_BY_NAME)), in_place,
    if (holds_workspace(c(values, held))) "workspace"
  )
  if (any(grepl(WRITING, passed))) effects$destinations <- ANY_FILE
  effects
}

is_understood <- function(effects) !length(effects$unclear) && all(effects$attaches %in% .packages())

# Whether a variable exists is as much in doubt as its value.
intercept_exists <- function() {
  doubt <- function(name) {
    guarded <- is.character(name) && length(name) == 1L && name %in% run$guarded && name %in% names(globalenv())
    if (guarded) .GlobalEnv[[name]]
  }
  precede("base", "exists", bquote(if (inherits || identical(envir, globalenv())) .(doubt)(x)))
}

guard <- function(names, causes) {
  if (is.null(state$doubts)) state$doubts <- list(intercept_exists())
  run$guarded <- union(run$guarded, names)
  force(causes)
  forget(names)
  lapply(setdiff(names, c(".Random.seed", "")), function(name) {
    makeActiveBinding(name, env = globalenv(), function(value) {
      if (missing(value)) trip(causes)
      forget(name)
      assign(name, value, globalenv())
    })
  })
}

forget <- function(names) rm(list = intersect(names, names(globalenv())), envir = globalenv())

# Connections that are open, as for sink(), lack what the statement would have written.
# If it is `unfinished`, it may also have been about to make any file that is absent.
guard_files <- function(names, causes, unfinished) {
  open <- showConnections()
  names <- c(names, open[open[, "can write"] == "yes" & open[, "class"] != "rawConnection", "description"])
  names <- sub(".*/", "", names[!is.na(names) & validUTF8(names)])
  if (length(names) || unfinished) {
    run$files[[length(run$files) + 1L]] <- list(names = names[nzchar(names)], causes = causes, unfinished = unfinished)
  }
}

# A name may be pasted together from a statement's strings, or be one word of a command.
check_file <- function(path) {
  name <- sub(".*/", "", path)
  for (guarded in if (!identical(path, state$script)) run$files) {
    pieces <- as.character(unlist(strsplit(guarded$names, "%[0-9.]*[a-z]|[{][^}]*[}]")))
    within <- vapply(pieces[nchar(pieces) > 2L], grepl, NA, name, fixed = TRUE)
    named <- any(within) || name %in% unlist(strsplit(guarded$names, "[ >'\"]"))
    if (named || guarded$unfinished && (ANY_FILE %in% guarded$names || !.Internal(file.exists(path)))) trip(guarded$causes)
  }
}

# For a listing or a command, which may see any file.
check_all_files <- function() {
  for (guarded in run$files) if (guarded$unfinished || any(grepl("[.][[:alpha:]]+$", guarded$names))) trip(guarded$causes)
}

# The trip is also noted, since the code may catch every condition, or be in a forked process.
trip <- function(causes) {
  state$tripped <- causes
  if (Sys.getpid() != state$process) writeLines(causes, state$trip_file)
  interrupt("guard", "a cut statement is needed")
}

take_trip <- function() {
  causes <- state$tripped
  if (state$forked && file.exists(state$trip_file)) {
    causes <- readLines(state$trip_file)
    unlink(state$trip_file)
  }
  state$tripped <- NULL
  causes
}

is_undefined <- function(condition) {
  inherits(condition, "error") && any(grepl("object '.*' .*not found|could not find function", conditionMessage(condition)))
}

# A read of something guarded is answered by loading again with the statements behind it, or by their error.
problem_behind <- function(causes) {
  postponed <- setdiff(intersect(causes, names(plan$postponed)), plan$needed)
  plan$needed <- c(plan$needed, postponed)
  if (length(postponed)) return(c("needs", "", "", "0"))
  problem <- run$problems[[intersect(causes, names(run$problems))[[1L]]]]
  # It is not the function that refuses its arguments, but its file that cannot be loaded.
  if (!plan$script && problem[[1L]] == "error") problem[[1L]] <- "load"
  problem
}
