# shellcheck shell=bash
# Completes salmesh's commands and options from its own help. Anything else falls back to file names.

_salmesh() {
  local program=$1 word=$2 previous=$3 choices=
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  if ((COMP_CWORD == 1)); then
    choices="$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]\{1,\}\) .*/\1/p') --help --version"
  elif [[ $previous == --policy ]]; then
    choices="saliency view static uniform"
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  .\{4\}\(--[a-z-]*\).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _salmesh salmesh
