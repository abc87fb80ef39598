- id: laneguard-check
  name: laneguard-check
  description: Finds races and atomic misuse in compute shaders
  entry: laneguard-check .
  language: system
  # A change to a library can break the shaders that import it, so all are checked.
  pass_filenames: false
  files: '(\.(wgsl|wesl|comp|glsl|spv|rs|[cm]?[jt]sx?|py|cc?|cpp|cxx|hh?|hpp|hxx|mm)|laneguard\.toml)$'
