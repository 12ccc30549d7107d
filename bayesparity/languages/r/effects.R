# Keeping the user's code from opening windows, installing packages and ending the process.

DISPLAY_PACKAGES <- c(
  "ggplot2", "lattice", "bayesplot", "ggmcmc", "mcmcplots", "gridExtra", "cowplot", "patchwork", "ggpubr", "ggthemes",
  "ggridges", "GGally", "RColorBrewer", "viridis", "latex2exp", "corrplot", "plotly", "rgl", "knitr", "rmarkdown",
  "kableExtra", "xtable", "pander", "IRdisplay", "repr", "rstudioapi", "ggdist", "ggrepel", "ggsci", "plot3D",
  "scatterplot3d", "tikzDevice", "extrafont", "showtext", "DT", "gt", "flextable", "stargazer", "beepr"
)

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

# In `lapply(packages, library, character.only = TRUE)`, those after a missing one must still be attached.
excuse_display_packages <- function() {
  excused <- function(package) {
    absent <- isTRUE(package %in% DISPLAY_PACKAGES) && !nzchar(system.file(package = package))
    if (absent) {
      state$absent <- union(state$absent, package)
      note("skipped", paste("Skipped a package in {code}:", package, "is not installed."))
    }
    absent
  }
  precede("base", "library", bquote(
    if (character.only && !logical.return && !missing(package) && .(excused)(package)) return(invisible())
  ))
}

intercept_quit <- function() {
  for (name in c("quit", "q")) {
    replace_function("base", name, function(original) function(save = "default", status = 0, runLast = TRUE) {
      interrupt("quit", "quit()", status = status)
    })
  }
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
  ask("reset")
  state$disturbed <- FALSE
}
