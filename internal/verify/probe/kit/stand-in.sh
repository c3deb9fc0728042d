# Sourced by each stand-in for a runner: sets $real to the program that the
# name means without the stand-ins, and $kit to the folder of the probes.
kit=${BASH_SOURCE[0]%/*}
real=
IFS=: read -ra folders <<<"$PATH"
for folder in "${folders[@]}"; do
  # A version manager's own stand-in may search PATH again; never come back here.
  [[ -e $folder/../stand-in.sh || ":${LEAD_PASSED-}:" == *":$$=$folder/${0##*/}:"* ]] && continue
  if [[ -f $folder/${0##*/} && -x $folder/${0##*/} ]]; then
    real=$folder/${0##*/}
    break
  fi
done
if [[ -z $real ]]; then
  echo "${0##*/}: command not found" >&2
  exit 127
fi
export LEAD_PASSED=${LEAD_PASSED-}:$$=$real
[[ -n ${LEAD_TESTS-} ]] || exec "$real" "$@"
