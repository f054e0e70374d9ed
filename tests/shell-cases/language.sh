trap 'echo "bye $?"' EXIT
(trap 'echo inner' EXIT; exit 2); echo $?
set -- {1..12}; echo 'echo "${11} $#"; return 3' > lib; source ./lib "$@" x; echo "$? ${12}"
echo 'cd "$(dirname "$0")"; [[ ${BASH_SOURCE[0]} == "$0" ]] && basename "$PWD"' > main.sh
mkdir sub; mv main.sh sub; bash sub/main.sh
(sleep 0.3; echo late) & echo early; (exit 4) & wait $!; echo $?; wait
sleep 60 & sleep 0.2; kill $!; wait $!; echo $?
timeout 0.2 bash -c 'while :; do :; done'; echo $?
hidden=1; export shown=2; twice() { echo "$1$1"; }; export -f twice
once=3 bash -c 'twice "$hidden$shown$once"'
program="printf %s-"; $program a b; run() { "$@"; }; run echo "x  y"
bash -euo pipefail -c 'f() { false; echo tested; }; f || :; trap "echo trapped" ERR; false | cat; echo no'
bash -uc 'for i in 1; do { echo $unset; }; done; echo no' 2> /dev/null
bash -ec '{ :; } > missing/x; echo no' 2> /dev/null
bash -c 'exec echo replaced; echo no'
bash -xc 'echo traced' 2>&1
echo 'echo from stdin "$1"' | bash -s one
for folder in */; do echo "$folder"; done
list=(1 "2 3"); printf '[%s]' ${list[@]+"${list[@]}"}; echo
star='*'
for word in 12 1a 'a b' 'a\b' '*b'; do
  case $word in "$star"*) echo star ;; *\\*) echo slash ;; *[[:space:]]*) echo space ;; *[!0-9]*) echo text ;; *) echo number ;; esac
done
[[ 'a;b' =~ (^|[;|&])b ]] && echo matched
value=$( # it's a comment
  echo kept
); echo "$value"
command -v python3 > /dev/null && echo found
exit 3
