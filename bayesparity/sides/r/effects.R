# Keeping the user's code from opening windows, installing packages and writing to the user's folder.

# Replaces a function wherever it is looked up, `package::name` included. `wrap` is given the original.
replace_function <- function(package, name, wrap) {
  namespace <- asNamespace(package)
  original <- get0(name, namespace, inherits = FALSE)
  if (is.null(original)) return(invisible())
  replacement <- wrap(original)
  attached <- search()[search() == paste0("package:", package)]
  importers <- lapply(lapply(loadedNamespaces(), .getNamespace), parent.env)
  for (place in c(namespace, lapply(attached, as.environment), importers)) {
    if (!identical(place[[name]], original) || identical(place, globalenv())) next
    unlockBinding(name, place)
    assign(name, replacement, place)
    lockBinding(name, place)
  }
}

# Makes `code` the first thing that a function does. Its parameters and its place on the stack stay as they were.
precede <- function(package, name, code) {
  replace_function(package, name, function(original) {
    body(original) <- call("{", code, body(original))
    original
  })
}

when_loaded <- function(package, action) setHook(packageEvent(package, "onLoad"), function(...) action(package))

stand_in <- function(name, instead = function() NULL) {
  force(name)
  force(instead)
  function(...) {
    note("effect", paste0("Did not run `", name, "()`."))
    invisible(instead())
  }
}

disable <- function(package, names, ...) {
  for (name in names) replace_function(package, name, function(original) stand_in(name, ...))
}

intercept_displays <- function() {
  pdf <- grDevices::pdf
  null_device <- function(...) {
    state$disturbed <- TRUE
    # Large, so that no layout is refused for its margins.
    pdf(NULL, width = 30, height = 30)
  }
  options(device = null_device)
  files <- c("pdf", "postscript", "png", "jpeg", "bmp", "tiff", "svg", "cairo_pdf", "cairo_ps")
  disable("grDevices", c("X11", "x11", "quartz", "dev.copy", files), null_device)
  disable("grDevices", c("dev.print", "dev.copy2pdf", "dev.copy2eps", "savePlot"))
  disable("utils", c("View", "fix", "file.edit", "browseURL"))
  disable("base", "readline", function() "")
  windows_only <- list(
    windows = stand_in("windows", null_device), win.graph = stand_in("win.graph", null_device),
    win.metafile = stand_in("win.metafile", null_device), bringToTop = stand_in("bringToTop")
  )
  list2env(windows_only, as.environment("Autoloads"))
}

intercept_installers <- function() {
  disable("utils", c("install.packages", "update.packages", "remove.packages"))
  for (package in c("remotes", "devtools", "BiocManager", "pak", "renv")) {
    when_loaded(package, function(package) {
      disable(package, grep("^(pkg_)?install|^(pak|restore)$", getNamespaceExports(package), value = TRUE))
    })
  }
}

intercept_quit <- function() {
  for (name in c("quit", "q")) {
    replace_function("base", name, function(original) function(save = "default", status = 0, runLast = TRUE) {
      interrupt("quit", "quit()", status = status)
    })
  }
}

# The working directory is a mirror of the user's, into which scratch.py copies a file when it is first mentioned.
mention <- function(paths, open = "look") {
  if (!is.character(paths) || is.null(state$mirror)) return()
  for (path in paths[!is.na(paths) & nzchar(paths)]) {
    if (any(startsWith(path, state$not_users)) || any(startsWith(path, .libPaths()))) next
    state$disturbed <- TRUE
    if (isTRUE(state$mirror(path, open)) && grepl("^[wa]", open)) {
      note("effect", paste0("Wrote `", sub(paste0(getwd(), "/"), "", path, fixed = TRUE), "` to a scratch folder."))
    }
  }
}

# Any word of a command, or anything in quotes, may be a file that it will read.
mention_words <- function(command) {
  if (!is.character(command)) return()
  words <- unlist(regmatches(command, gregexpr("'[^']*'|\"[^\"]*\"|[^[:space:]'\"<>|;&=()]+", command)))
  mention(gsub("^['\"]|['\"]$", "", words))
}

without_mirror <- function(paths) gsub(state$root, "", paths, fixed = TRUE)

# Says what was asked of a listing as a glob and a regular expression, which can be asked again without R.
note_listing <- function(original, path, arguments) {
  given <- function(name) eval(if (name %in% names(arguments)) arguments[[name]] else formals(original)[[name]])
  deep <- if (isTRUE(given("recursive"))) "**/"
  tail <- switch(intersect(c("dirmark", "pattern", "recursive"), names(formals(original)))[[1L]],
    dirmark = "", pattern = paste0(deep, "*"), recursive = paste0(deep, "*/")
  )
  regex <- as.character(given("pattern"))
  regex <- if (length(regex) && nzchar(regex[[1L]])) paste0(if (isTRUE(given("ignore.case"))) "(?i)", regex[[1L]]) else ""
  state$listed(path, tail, regex)
}

# A listing of the user's folder, where the code expects its files, together with what it has written.
list_both <- function(original) {
  parameter <- names(formals(original))[[1L]]
  function(...) {
    arguments <- as.list(match.call(original, as.call(c(original, list(...)))))[-1L]
    paths <- if (is.null(arguments[[parameter]])) "." else arguments[[parameter]]
    found <- original(...)
    if (is.null(state$mirror) || !is.character(paths)) return(found)
    for (path in paths[!is.na(paths)]) {
      real <- without_mirror(if (startsWith(path, "/")) path else file.path(getwd(), path))
      if (!any(startsWith(real, c(state$not_users, .libPaths())))) note_listing(original, real, arguments)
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
      found <- sort(union(found, theirs))
    }
    found
  }
}

change_folder <- function(original) function(dir) {
  if (is.null(state$mirror)) return(original(dir))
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

intercept_files <- function() {
  for (name in c("file", "gzfile", "bzfile", "xzfile", "unz")) {
    precede("base", name, bquote(.(mention)(description, open)))
  }
  for (name in c("file.exists", "file.info")) precede("base", name, bquote(.(mention)(c(...), "exists")))
  for (name in c("file.remove", "file.create")) precede("base", name, bquote(.(mention)(c(...))))
  precede("base", "file.access", bquote(.(mention)(names, "exists")))
  precede("base", "dir.exists", bquote(.(mention)(paths, "folder")))
  path_parameters <- list(
    readRenviron = "path", normalizePath = "path", path.expand = "path", dir.create = "path", unlink = "x",
    dyn.load = "x", file.rename = c("from", "to"), file.append = c("file1", "file2")
  )
  for (name in names(path_parameters)) {
    for (parameter in path_parameters[[name]]) precede("base", name, bquote(.(mention)(.(as.name(parameter)))))
  }
  precede("base", "pipe", bquote(.(mention_words)(description)))
  precede("base", "system", bquote(.(mention_words)(command)))
  precede("base", "system2", bquote(.(mention_words)(c(command, args, stdin))))
  precede("utils", "unzip", bquote(.(mention)(zipfile)))
  precede("utils", "untar", bquote(.(mention)(tarfile)))
  for (name in c("list.files", "dir", "list.dirs", "Sys.glob")) replace_function("base", name, list_both)
  replace_function("base", "setwd", change_folder)
}

# `mirror`, `listed` and `clear` point to the methods of a Scratch.
use_mirror <- function(root, script, mirror, listed, clear) {
  state$script <- script
  state$root <- root
  state$not_users <- c(tempdir(check = TRUE), R.home(), R.home("share"), "/dev/", "/proc/", "/sys/", "/etc/")
  state$mirror <- function(path, open) .External(".Python", mirror, path, open)
  state$listed <- function(path, tail, regex) .External(".Python", listed, path, tail, regex)
  state$clear_mirror <- function() .External(".Python", clear)
}

# A script often looks for its own folder among Rscript's arguments.
pose_as_rscript <- function() {
  replace_function("base", "commandArgs", function(original) function(trailingOnly = FALSE) {
    c(original(trailingOnly), if (!trailingOnly) paste0("--file=", state$script))
  })
}

undo_effects <- function() {
  grDevices::graphics.off()
  end_sinks()
  state$clear_mirror()
  state$disturbed <- FALSE
}
