# Keeping the user's code from writing to the user's folder, and seeing what it reads there.

# The working directory is a mirror of the user's, into which scratch.py copies a file when it is first mentioned.
mention <- function(paths, open = "look") {
  if (!is.character(paths) || is.null(state$scratch)) return()
  for (path in paths[is_users_path(paths)]) {
    state$disturbed <- TRUE
    writes <- grepl("^[wa]", open)
    if (!state$scratch("mention", path, open)) {
      if (writes || state$scratch("is_new", path)) note("effect", "{code} uses a file that R really wrote.")
    } else if (writes) {
      note("effect", paste0("Wrote `", sub(paste0(getwd(), "/"), "", path, fixed = TRUE), "` to a scratch folder."))
    }
  }
}

is_users_path <- function(paths) {
  users <- !is.na(paths) & nzchar(paths)
  for (folder in c(state$not_users, .libPaths())) users <- users & !startsWith(paths, folder)
  users
}

mention_question <- function(paths, question) {
  if (!is.character(paths) || is.null(state$scratch) || !any(is_users_path(paths))) return()
  place <- whereabouts()
  tidying <- length(place$line) == 1L && state$scratch("is_tidying", place$file, as.character(place$line))
  mention(paths, if (tidying) "tidy" else question)
}

# A command can open any file without our seeing it.
fill_mirror <- function() {
  if (is.null(state$scratch)) return()
  state$disturbed <- TRUE
  if (!state$scratch("fill")) {
    note("warning", "The project is too large to copy for a command, which so sees only the files that it names.")
  }
}

# Any word of a command, or anything in quotes, may be a file that it will read, or after `>` write.
mention_command <- function(command) {
  if (!is.character(command) || is.null(state$scratch)) return()
  note("effect", "{code} runs a command.")
  fill_mirror()
  pattern <- "(>+ *)?('[^']*'|\"[^\"]*\"|[^[:space:]'\"<>|;&=()]+)"
  words <- unlist(regmatches(command, gregexpr(pattern, command)))
  paths <- gsub("^>* *['\"]?|['\"]$", "", words)
  mention(paths[startsWith(words, ">")], "tidy")
  paths <- paths[!startsWith(words, ">") & is_users_path(paths)]
  mention(paths, "command")
  for (path in paths) {
    real <- without_mirror(if (startsWith(path, "/")) path else file.path(getwd(), path))
    if (grepl("[*?]", path)) state$scratch("listed", real, "", "")
    if (.Internal(dir.exists(real))) state$scratch("listed", real, "**/*", "")
  }
}

without_mirror <- function(paths) gsub(state$root, "", paths, fixed = TRUE)

# Says what was asked of a listing as a glob and a regular expression, which can be asked again without R.
note_listing <- function(original, path, arguments) {
  given <- function(name) eval(if (name %in% names(arguments)) arguments[[name]] else formals(original)[[name]])
  deep <- if (isTRUE(given("recursive"))) "**/"
  tail <- switch(intersect(c("dirmark", "pattern", "recursive"), names(formals(original)))[[1L]],
    dirmark = "", pattern = paste0(deep, "*"), recursive = paste0(deep, "*/")
  )
  regex <- c(as.character(given("pattern")), "")[[1L]]
  if (nzchar(regex) && isTRUE(given("ignore.case"))) regex <- paste0("(?i)", regex)
  state$scratch("listed", path, tail, regex)
}

# A listing of the user's folder, where the code expects its files, together with what it has written.
list_both <- function(original) {
  parameter <- names(formals(original))[[1L]]
  function(...) {
    arguments <- as.list(match.call(original, as.call(c(original, list(...)))))[-1L]
    paths <- if (is.null(arguments[[parameter]])) "." else arguments[[parameter]]
    found <- original(...)
    if (is.null(state$scratch) || !is.character(paths)) return(found)
    for (path in paths[!is.na(paths)]) {
      real <- without_mirror(if (startsWith(path, "/")) path else file.path(getwd(), path))
      if (is_users_path(real)) note_listing(original, real, arguments)
      if (identical(real, path)) next
      arguments[[parameter]] <- real
      theirs <- do.call(original, arguments)
      # Full names must begin as the code spelled the folder.
      full <- startsWith(theirs, "/")
      theirs[full] <- if (startsWith(path, "/")) {
        paste0(state$root, theirs[full])
      } else {
        substring(theirs[full], nchar(real) - nchar(path) + 1L)
      }
      places <- ifelse(full, theirs, file.path(path, theirs))
      found <- sort(union(found, theirs[!vapply(places, function(place) state$scratch("is_removed", place), TRUE)]))
    }
    found
  }
}

change_folder <- function(original) function(dir) {
  if (is.null(state$scratch)) return(original(dir))
  # Often it asks RStudio where the script is, and that is where we are already.
  dir <- tryCatch(path.expand(dir), error = function(condition) NULL)
  if (length(dir) != 1L || !dir.exists(dir)) {
    note("effect", "Did not run {code}: there is no such folder here.")
    return(invisible(getwd()))
  }
  state$disturbed <- TRUE
  outside <- startsWith(dir, "/") && !any(startsWith(dir, c(state$root, tempdir())))
  if (outside) dir <- paste0(state$root, normalizePath(dir))
  mention(dir)
  original(dir)
}

mention_unlinked <- function(paths, recursive, expand) {
  if (!is.character(paths) || is.null(state$scratch)) return()
  paths <- paths[is_users_path(paths)]
  wild <- isTRUE(expand) & grepl("[*?]", paths)
  paths <- c(paths[!wild], if (any(wild)) Sys.glob(paths[wild]))
  mention(paths[isTRUE(recursive) | !.Internal(dir.exists(without_mirror(file.path(getwd(), paths))))], "remove")
}

mention_move <- function(from, to) {
  mention_copy(from, TRUE)
  mention(from, "remove")
  mention(to)
}

mention_append <- function(to, from) {
  mention(to, "a")
  mention(from, "r")
}

mention_copy <- function(from, recursive) {
  if (!is.character(from) || is.null(state$scratch)) return()
  from <- from[is_users_path(from)]
  mention(from, "r")
  folders <- from[isTRUE(recursive) & .Internal(dir.exists(from))]
  if (length(folders)) mention(list.files(folders, full.names = TRUE, recursive = TRUE, all.files = TRUE), "r")
}

intercept_files <- function() {
  for (name in c("file", "gzfile", "bzfile", "xzfile", "unz")) {
    precede("base", name, bquote(.(mention)(description, open)))
  }
  first_steps <- alist(
    file.exists = mention_question(c(...), "exists"), file.info = mention_question(c(...), "exists"),
    file.access = mention_question(names, "exists"), dir.exists = mention_question(paths, "folder"),
    file.remove = mention(c(...), "remove"), unlink = mention_unlinked(x, recursive, expand),
    file.create = mention(c(...)), dir.create = mention(path), normalizePath = mention(path),
    path.expand = mention(path), dyn.load = mention(x, "r"), readRenviron = mention(path, "r"),
    file.rename = mention_move(from, to), file.append = mention_append(file1, file2),
    file.symlink = mention(from, "r"), file.link = mention(from, "r"), file.copy = mention_copy(from, recursive),
    pipe = mention_command(description), system = mention_command(command),
    system2 = mention_command(c(command, args, stdin))
  )
  for (name in names(first_steps)) {
    step <- first_steps[[name]]
    step[[1L]] <- get(as.character(step[[1L]]))
    precede("base", name, step)
  }
  precede("utils", "unzip", bquote(.(mention)(zipfile)))
  precede("utils", "untar", bquote(.(mention)(tarfile)))
  for (name in c("list.files", "dir", "list.dirs", "Sys.glob")) replace_function("base", name, list_both)
  replace_function("base", "setwd", change_folder)
}

# `ask` points to a function that calls a method of a Scratch by name, with texts, and returns a logical.
use_mirror <- function(root, script, ask) {
  state$script <- script
  state$root <- root
  state$not_users <- c(tempdir(check = TRUE), R.home(), R.home("share"), "/dev/", "/proc/", "/sys/", "/etc/")
  state$scratch <- function(method, ...) .External(".Python", ask, method, ...)
}
