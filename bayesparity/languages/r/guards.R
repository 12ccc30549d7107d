# Guarding what a cut statement may have changed. A guard carries the keys of the statements that it stands for.

R_PACKAGES <- c("base", "stats", "utils", "methods", "graphics", "grDevices", "parallel", "tools")
SHOWING <- c(
  "print", "cat", "summary", "str", "head", "plot", "save", "saveRDS", "write.csv", "$", "@", "[", "[[", "(", "c", ":",
  "<-", "=", "mean", "round", "paste", "density", getNamespaceExports("graphics")
)
WRITING <- "write|save|export|^(cat|sink|dput|dump|unlink|system2?|capture.output|download.file|unzip|untar)$|^file[.]"

# The packages, other than R's own, whose functions the code calls.
packages_called <- function(reach) {
  homes <- lapply(setdiff(reach$calls, ""), function(name) {
    fun <- get0(name, parent.env(globalenv()), mode = "function")
    if (typeof(fun) == "closure" && is.null(peek(name))) environmentName(topenv(environment(fun)))
  })
  setdiff(c(unlist(homes), reach$packages), c(R_PACKAGES, "R_GlobalEnv"))
}

# The names that a statement reaches, with the variables that it `changes` if it does all that it could.
effects_of <- function(code) {
  reach <- names_reached(code)
  reach$packages <- packages_called(reach)
  reach$writes <- any(grepl(WRITING, c(reach$calls, reach$reads)) & !c(reach$calls, reach$reads) == "file.path")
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

guard <- function(names, causes) {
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
guard_files <- function(names, causes) {
  open <- showConnections()
  names <- c(names, open[open[, "can write"] == "yes" & open[, "class"] != "rawConnection", "description"])
  names <- sub(".*/", "", names[!is.na(names) & validUTF8(names)])
  if (length(names)) run$files[[length(run$files) + 1L]] <- list(names = names[nzchar(names)], causes = causes)
}

# A name may be pasted together from a statement's strings, or be one word of a command.
check_file <- function(path) {
  name <- sub(".*/", "", path)
  for (guarded in run$files) {
    within <- vapply(guarded$names[nchar(guarded$names) > 2L], grepl, NA, name, fixed = TRUE)
    if (any(within) || name %in% unlist(strsplit(guarded$names, "[ >'\"]"))) trip(guarded$causes)
  }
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
