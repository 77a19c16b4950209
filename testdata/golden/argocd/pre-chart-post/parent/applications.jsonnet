// The Applications of the steps. Each reads Git at the commit that the parent is syncing.
local steps = [
  importstr '../001-web-pre/application.yaml',
  importstr '../002-web/application.yaml',
  importstr '../003-web-post/application.yaml',
];

function(commit)
  local pin(source) = if 'chart' in source then source else source { targetRevision: commit };
  local pinSources(spec) =
    if 'sources' in spec then { sources: std.map(pin, spec.sources) } else { source: pin(spec.source) };
  local parse(text) =
    local parsed = std.parseYaml(text);
    if std.isArray(parsed) then parsed[0] else parsed;
  [app { spec+: pinSources(app.spec) } for app in std.map(parse, steps)]
