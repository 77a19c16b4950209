# shellcheck shell=bash disable=SC2016,SC2154 # Puts back the line ends that Helm 4.0 to 4.2.3 lose.
# Those trim each object on its way to a post-renderer, so a block of text at an object's end loses
# its last newline. A render without a post-renderer shows which objects have one.
object_id='list $doc.kind ($doc.metadata).namespace ($doc.metadata).name | toJson | sha1sum'

helm_trims_objects() { [[ $(helm version --short) =~ ^v4\.([01]\.|2\.[0-3]([^0-9]|$)) ]]; }

list_newlines() { # Prints an ID for each of stdin's objects that trimming would change.
  local differs='ne (trim . | fromYaml | toJson) (print (trim .) "\n" | fromYaml | toJson)'
  for_each_document "{{ if $differs }}"$'\n---\n'"id: x{{ $object_id }}"$'\n{{ end }}' |
    sed -n 's/^id: //p' | tr -d '\n'
}

# Helm has written such a text as a block that ends in no newline (|-), or between quotes.
restore_program='
function finish(    i) {
  if (marked && block) sub(/-$/, "", lines[block])
  else if (marked && lines[last] !~ /\\n"$/) sub(/"$/, "\\n\"", lines[last])
  for (i = 1; i <= count; i++) print lines[i]
  count = block = marked = 0
}
/^---/ { finish() }
/^# aicr: ends in a newline$/ { marked = 1; next }
{ lines[++count] = $0 }
!NF || block && match($0, /[^ ]/) > parent { next }
{ block = 0; last = count }
/[:-] [|>][0-9]?[-+]?$/ {
  block = count
  parent = /: [|>][^ ]*$/ ? match($0, /[^ -]/) : match($0, /- [|>]/)
}
END { finish() }'

restore_newlines() { # IDS: amends those of stdin's objects.
  local mark="{{ if contains ($object_id) \$.Values.ids }}"$'\n# aicr: ends in a newline{{ end }}'
  for_each_document $'\n---'"$mark{{ . }}" --set-string "ids=$1" | awk "$restore_program"
}
