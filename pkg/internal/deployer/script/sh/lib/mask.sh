# shellcheck shell=bash disable=SC2016,SC2154 # Hides secret values in Helm's messages.
# Charts and the API server quote a value cut short, escaped or in base64. So whatever stands
# between two spaces is hidden if it shares a word with a secret, or five characters in a row.
mask_program='
BEGIN { alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/" }

function learn(text,    i, words) {
  known[text]
  for (i = split(text, words, /[^a-z0-9]+/); i > 0; i--) known[words[i]]
  for (i = length(text) - 4; i > 0; i--) known[substr(text, i, 5)]
  delete known[""]
}
function shares_characters(text,    i) {
  for (i = length(text) - 4; i > 0; i--) if (substr(text, i, 5) in known) return 1
  return text in known
}
function shares_word(text,    i, words) {
  gsub(/\\(u....|x..|.)/, " ", text)
  for (i = split(text, words, /[^a-z0-9]+/); i > 0; i--) if (words[i] in known) return 1
}
function decoded(word,    i, bits, count, text) {
  for (i = 1; i <= length(word); i++) {
    bits = bits * 64 + index(alphabet, substr(word, i, 1)) - 1
    count += 6
    if (count < 8) continue
    count -= 8
    text = text sprintf("%c", int(bits / 2 ^ count))
    bits %= 2 ^ count
  }
  sub(/\n$/, "", text)
  return text
}
function is_secret(text,    i, words) {
  if (shares_characters(tolower(text)) || shares_word(tolower(text))) return 1
  for (i = split(text, words, "[^A-Za-z0-9+/]+"); i > 0; i--)
    if (shares_characters(tolower(decoded(words[i])))) return 1
}

learning { learn(tolower($0)); next }
{
  count = split($0, parts, /[ ]/)
  for (n = 1; n <= count; n++)
    printf "%s%s", (n > 1 ? " " : ""), is_secret(parts[n]) ? "***" : parts[n]
  print ""
}'

# Takes the keys off the lines of a values file. What looks like a key within a text is part of it.
values_program='
{ sub(/\r$/, ""); indent = match($0, /[^ ]/) }
block && (!indent || indent > block) { print; next }
{ block = /[:-] [|>][-+0-9]*( +#.*)?$/ ? indent : 0 }
{ sub(/^[ -]*([^ "\047-][^ ]*|"[^"]*"):( |$)/, ""); print }'

secret_lines() { # Prints the values, less their keys and what SOPS has left unencrypted.
  local i
  for i in "${!kinds[@]}"; do
    decode "${encoded[i]}" | if [[ ${kinds[i]} == sops ]]; then
      grep -aFxv -f "$folder/${names[i]}" | awk "$values_program" || true
    elif [[ -z ${openings[i]} ]]; then
      awk "$values_program"
    else
      tr '\0' ' '
    fi
    echo
  done
}

mask() (
  export LC_ALL=C
  awk "$mask_program" learning=1 <(secret_lines) learning=0 -
)

masked() { # COMMAND...: in a pipeline, it would be out of reach of a signal.
  local filter status=0
  mkfifo "$work/stderr"
  mask <"$work/stderr" >&2 &
  filter=$!
  "$@" 2>"$work/stderr" || status=$?
  wait "$filter"
  ((status == 0)) || [[ $command == diff ]] ||
    say "*** stands for what may be secret. AICR_SHOW_SECRETS=true shows all of Helm's output."
  return "$status"
}
