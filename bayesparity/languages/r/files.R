# Passing the paths that R's file functions are given through the scratch folder. files.py does the rest.

is_users_path <- function(paths) {
  users <- !is.na(paths) & nzchar(paths) & validUTF8(paths)
  for (folder in c(state$not_users, paste0(.libPaths(), "/"))) users <- users & !startsWith(paths, folder)
  users
}

# `use` is one of those of workers/scratch.py, or a question: "exists" or "folder".
route <- function(paths, use) {
  if (!is.character(paths) || is.null(state$root) || state$routing) return(paths)
  if (use == "read" && length(run$files)) lapply(paths[which(startsWith(paths, tempdir()))], check_file)
  if (use %in% c("write", "append", "either")) note_temporary(paths)
  for (i in which(is_users_path(paths))) {
    path <- .Internal(path.expand(paths[[i]]))
    writes <- use %in% c("write", "append", "update", "remove", "move")
    if (!use %in% c("write", "remove", "enter", "look")) check_file(path)
    if (writes || use %in% c("read", "either")) run$touched[path] <- writes || use == "either" || isTRUE(run$touched[path])
    if (!use %in% c("read", "look", "exists", "folder")) state$disturbed <- TRUE
    paths[[i]] <- ask("route", path, if (use == "exists" && is_tidying()) "folder" else use)
    if (use %in% c("write", "append") && startsWith(ask("absolute", paths[[i]]), state$root)) {
      note("effect", paste0("Wrote `", without_mirror(sub(paste0(getwd(), "/"), "", path, fixed = TRUE)), "` to a scratch folder."))
    }
  }
  paths
}

# A script's own temporary files end with its run. A package's stay, since compilers keep their work among them.
note_temporary <- function(paths) {
  paths <- paths[!is.na(paths) & startsWith(paths, tempdir()) & !.Internal(file.exists(paths))]
  if (length(paths) && isTRUE(plan$script) && all(calling_homes() %in% c(R_PACKAGES, "R_GlobalEnv"))) {
    state$temporary <- c(state$temporary, paths)
  }
}

# Whether the code asks for a file only to remove it. Where the file is absent, no run can show that.
is_tidying <- function() {
  sources <- Filter(Negate(is.null), lapply(sys.calls(), attr, "srcref"))
  asking <- if (length(sources)) as.character(sources[[length(sources)]])
  grepl("^if *[(]file.exists[(](.*)[)][)][ {]*(file.remove|unlink)[(]\\1[)][ }]*$", paste(asking, collapse = " "))
}

route_connection <- function(description, open) {
  if (!is.character(description) || length(description) != 1L || !is.character(open)) return(description)
  if (grepl("^(stdin|clipboard|X11_.*)$|^(https?|ftps?)://", description, useBytes = TRUE)) return(description)
  use <- switch(substr(open[[1L]], 1L, 1L), w = "write", a = "append", r = "read", "either")
  if (use != "write" && grepl("+", open[[1L]], fixed = TRUE)) use <- "update"
  route(sub("^file://", "", description), use)
}

# Packages pass a file's name through path.expand() or normalizePath() on its way to compiled code.
route_expanded <- function(paths) {
  if (!is.character(paths)) return(paths)
  folders <- .Internal(dir.exists(paths))
  files <- !folders & !grepl("[*?]", paths, useBytes = TRUE)
  paths[files] <- route(paths[files], "either")
  paths
}

route_command <- function(command) {
  if (!is.character(command) || is.null(state$root)) return(command)
  note("effect", "{code} runs a command.")
  check_all_files()
  for (word in unlist(strsplit(command, "[ <>'\"]+"))) check_file(word)
  state$disturbed <- TRUE
  vapply(command, function(text) ask("command", text), "", USE.NAMES = FALSE)
}

# Where system2() is to send a command's errors. Those that nobody wants go to our log, where a denial is noticed.
route_errors <- function(stderr) {
  if (is.null(stderr) || isFALSE(stderr)) return("")
  stderr <- route(stderr, "write")
  if (identical(stderr, "/dev/null")) return("")
  if (!is.null(state$root) && !identical(stderr, "")) ask("errors_go_to", if (isTRUE(stderr)) "" else stderr)
  stderr
}

overheard <- function(original) function(...) {
  result <- withVisible(original(...))
  text <- if (is.character(result$value)) iconv(result$value, "", "UTF-8", sub = "byte")
  if (!is.null(state$root)) ask("command_ended", paste(text, collapse = "\n"))
  if (result$visible) result$value else invisible(result$value)
}

# The text may be no path at all, so it is left alone unless there is such a file.
route_existing <- function(paths) {
  if (!is.character(paths) || length(paths) != 1L || !is_users_path(paths) || nchar(paths, "bytes") > 1000L) return(paths)
  found <- route(paths, "look")
  if (.Internal(file.exists(found)) && !.Internal(dir.exists(found))) route(paths, "either") else paths
}

# .Call() itself cannot be intercepted, so a package's exported functions that call it have their paths routed.
intercept_compiled <- function(namespace) {
  package <- getNamespaceName(namespace)
  if (package %in% c(state$bundled, state$intercepted, "base")) return()
  state$intercepted <- c(state$intercepted, package)
  if (!.Internal(dir.exists(file.path(getNamespaceInfo(namespace, "path"), "libs")))) return()
  for (name in getNamespaceExports(namespace)) {
    fun <- namespace[[name]]
    paths <- if (typeof(fun) == "closure" && !is.object(fun)) grep("file|path", names(formals(fun)), value = TRUE)
    if (!length(paths) || !any(c(".Call", ".External", ".C") %in% all.names(body(fun)))) next
    steps <- lapply(lapply(paths, as.name), function(path) bquote(if (!missing(.(path))) .(path) <- .(route_existing)(.(path))))
    precede(package, name, as.call(c(as.name("{"), steps)))
  }
}

without_mirror <- function(paths) gsub(state$root, "", paths, fixed = TRUE)

own_path <- function(path) ask("own", .Internal(path.expand(path)))

# Says what was asked of a listing as a glob and a regular expression, which can be asked again without R.
route_listing <- function(original) {
  parameter <- names(formals(original))[[1L]]
  kind <- intersect(c("dirmark", "pattern", "recursive"), names(formals(original)))[[1L]]
  function(...) {
    arguments <- as.list(match.call(original, as.call(c(original, list(...)))))[-1L]
    given <- function(name) if (name %in% names(arguments)) arguments[[name]] else eval(formals(original)[[name]])
    paths <- given(parameter)
    if (is.null(state$root) || !is.character(paths) || !any(is_users_path(paths))) return(original(...))
    check_all_files()
    deep <- if (isTRUE(given("recursive"))) "**/"
    tail <- switch(kind, dirmark = "", pattern = paste0(deep, "*"), recursive = paste0(deep, "*/"))
    regex <- c(as.character(given("pattern")), "")[[1L]]
    if (nzchar(regex) && isTRUE(given("ignore.case"))) regex <- paste0("(?i)", regex)
    full <- kind == "dirmark" || isTRUE(given("full.names"))
    found <- lapply(.Internal(path.expand(paths[!is.na(paths)])), function(path) {
      # The folder as the code spelled it, where it now is, and the rest of a glob.
      parts <- ask("listing", path, tail, regex)
      arguments[[parameter]] <- paste0(parts[[2L]], parts[[3L]])
      names <- do.call(original, arguments)
      if (full) names <- paste0(rep(parts[[1L]], length(names)), substring(names, nchar(parts[[2L]]) + 1L))
      names[!sub("/.*", "", sub("^/", "", substring(names, full * nchar(parts[[1L]]) + 1L))) %in% parts[-(1:3)]]
    })
    found <- as.character(unlist(found))
    if (kind == "dirmark") found else sort(found)
  }
}

change_folder <- function(original) function(dir) {
  if (is.null(state$root)) return(original(dir))
  # Often it asks RStudio where the script is, and that is where we are already.
  dir <- tryCatch(route(dir, "enter"), error = function(condition) NULL)
  if (length(dir) != 1L || !is.character(dir) || !.Internal(dir.exists(dir))) {
    note("effect", "Did not run {code}: there is no such folder here.")
    return(invisible(getwd()))
  }
  original(dir)
}

# R's own function, with no second routing of the paths that it passes on.
as_routed <- function(action) {
  before <- state$routing
  on.exit(state$routing <- before)
  state$routing <- TRUE
  action
}

copy_files <- function(original) function(from, to, overwrite = recursive, recursive = FALSE, ...) {
  if (length(to) == 1L && .Internal(dir.exists(route(to, "look")))) {
    route(file.path(to, basename(from)), if (overwrite) "make" else "either")
    to <- route(to, "enter")
  } else {
    if (!overwrite) route(to, "exists")
    to <- route(to, if (overwrite) "write" else "make")
  }
  if (recursive) route(list.files(from, full.names = TRUE, recursive = TRUE, all.files = TRUE), "read")
  from <- route(from, "read")
  as_routed(original(from, to, overwrite, recursive, ...))
}

route_unlinked <- function(paths, expand) {
  wild <- isTRUE(expand) & grepl("[*?[]", paths)
  route(if (any(wild)) c(paths[!wild], Sys.glob(paths[wild])) else paths, "remove")
}

intercept_files <- function() {
  routers <- mget(ls(environment(route), pattern = "^route"), environment(route))
  ours <- function(code) do.call(substitute, list(code, routers))
  for (name in c("file", "gzfile", "bzfile", "xzfile", "unz", "fifo")) {
    precede("base", name, ours(quote(description <- route_connection(description, open))))
  }
  first_steps <- alist(
    file.access = names <- route(names, "exists"), dir.exists = paths <- route(paths, "folder"),
    unlink = x <- route_unlinked(x, expand), dir.create = path <- route(path, "make"),
    path.expand = path <- route_expanded(path), dyn.load = x <- route(x, "read"),
    readRenviron = path <- route(path, "read"), Sys.chmod = paths <- route(paths, "append"),
    Sys.setFileTime = path <- route(path, "append"), Sys.readlink = paths <- route(paths, "look"),
    file.rename = { from <- route(from, "move"); to <- route(to, "make") },
    file.append = { file1 <- route(file1, "append"); file2 <- route(file2, "read") },
    file.symlink = { route(from, "read"); to <- route(to, "make") },
    file.link = { from <- route(from, "update"); to <- route(to, "make") },
    pipe = description <- route_command(description),
    system = { command <- route_command(command); ignore.stderr <- FALSE },
    system2 = {
      command <- route_command(command)
      args <- route_command(args)
      stdin <- route(stdin, "read")
      stdout <- route(stdout, "write")
      stderr <- route_errors(stderr)
    }
  )
  for (name in names(first_steps)) precede("base", name, ours(first_steps[[name]]))
  for (name in c("system", "system2")) replace_function("base", name, overheard)
  uses <- c(file.exists = "exists", file.remove = "remove", file.create = "write")
  for (name in names(uses)) {
    replace_function("base", name, function(original, use = uses[[name]]) {
      force(use)
      function(..., showWarnings = TRUE) {
        paths <- route(c(...), use)
        if (use == "write") original(paths, showWarnings = showWarnings) else original(paths)
      }
    })
  }
  replace_function("base", "file.info", function(original) function(..., extra_cols = TRUE) {
    paths <- route(c(...), "exists")
    found <- original(paths, extra_cols = extra_cols)
    if (identical(paths, c(...))) found else structure(found, row.names = c(...))
  })
  precede("utils", "unzip", ours(quote({ zipfile <- route(zipfile, "read"); exdir <- route(exdir, "make") })))
  precede("utils", "untar", ours(quote({ tarfile <- route(tarfile, "read"); exdir <- route(exdir, "make") })))
  precede("utils", "download.file", ours(quote(destfile <- route(destfile, "write"))))
  for (name in c("list.files", "dir", "list.dirs", "Sys.glob")) replace_function("base", name, route_listing)
  replace_function("base", "setwd", change_folder)
  replace_function("base", "file.copy", copy_files)
  # fread() hands its file to compiled code just as it was given.
  when_loaded("data.table", function(package) precede(package, "fread", ours(quote({
    if (!missing(file)) file <- route(file, "read")
    if (!missing(input) && is.character(input) && !any(grepl("[\n\r]", input))) input <- route(input, "read")
  }))))
}

# Calls a method of files.py or clock.py by name, with texts, and returns texts.
ask <- function(method, ...) .External(".Python", state$callback, method, ...)

use_scratch <- function(root, script, callback) {
  state$not_users <- c(tempdir(check = TRUE), paste0(c(R.home(), R.home("share"), "/dev", "/proc", "/sys", "/etc"), "/"))
  state$trip_file <- tempfile()
  state$process <- Sys.getpid()
  state$callback <- callback
  state$script <- script
  state$own_script <- if (!is.null(script)) own_path(script)
  state$root <- root
}
