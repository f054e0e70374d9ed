# Lines on which a simpler implementation gives a wrong result and no error.
v=1.22 t=12:34 o=010; echo $((${v%%.*} * 100 + ${v##*.})) $((10#${t:0:2} * 60)) $((o)) $((1--2)) $((0 && 1 / 0))
echo $((1700000000123456789 / 1000)) $((1 << 40 | 1)) $((2 ** 63)); [ 1700000000123456789 -gt 1700000000123456788 ] && echo later
declare -A seen; k='x y'; ((seen[a]++, seen[$k] += 2, o <<= 1)); echo "${seen[a]} ${seen[$k]} $o"
a=(x y); echo "${a[$((o - 15))]}"; g() { local -r c=$1; echo "$c"; }; g 1; g 2
(a+=(z); unset "a[0]"); : "$(a[1]=q)"; a+=(w); a[7]=v; a+=(u); unset "a[8]"; a+=(t); declare -p a; echo ${#a[@]}
for ((i = ${v##*.}; i < 24; i++)); do echo "$i"; done
f() { local -A m=([x]=1); for word; do echo "$word${m[x]}"; done; printf '<%s>' "${@:-none}"; echo; }; f 'a b' c
[[ a.json =~ \.(js|json) ]] && echo "${BASH_REMATCH[1]}"; [ "" -eq 0 ] 2> /dev/null; echo $?
(trap 'echo "line $LINENO: $BASH_COMMAND"' ERR; false; true)
mkdir -p d/e; echo 'é a.tsx "a" "b"' > d/f.py; printf 'TODO\né\xff\n' > d/e/g.md; unset none
rm -rf "$none" d/. 2> /dev/null; [ -d "$none" ] || ls -Rp d; compgen -G 'd/*.py'
grep -oE '\.(ts|tsx)|".*?"' d/f.py; grep -ac é d/e/g.md; grep --include='*.md' -c a d/f.py; seq 9 | grep -1 -n '[27]'
echo foobar | sed -E 's/foo|foobar/X/'; expr abc : 'a\(.\)'
echo 'baaac 😀x' | awk '{ gsub(/a*/, "-", $1); n[10]; n[2]; for (k in n) print k, $1, length($2), substr($2, 2), gensub(/(x)/, "<\\1>", "g", $2) }'
printf '%.0f %g %d %#x %q|%5s|\n' 2.5 0.00001234 1700000000123456789 255 'é a' é; seq -f %03g 2; seq 0 0.1 0.3
touch -d 2020-01-01 old; touch -t 202101010000 new; ls -t old new; ls -l new | cut -c1-10; date -u -d 20240105 '+%-d %^b %3N %q'
printf '1.10\n1.2-b\n1.2\n' | sort -V; printf '😀\n～\n' | sort; printf 'a  y\nb x\n' | sort -k2b
echo aéb | tr -d '\200-\377'; echo éab | cut -b1-3; printf 'a,,c\nd,e,f\n' | column -t -s,
seq 3 > n; { head -n 1 > /dev/null; head -n 1; } < n; diff -w n <(printf '1 \n4\n3\n'); file -b --mime-encoding d/f.py
X=env jq -nc --rawfile n n '{"2": $ENV.X, "1": $n, id: 12345678901234567890}, [inputs]' <<< '1 2'; echo null | jq -e .; echo $?
rg -F -l -eTODO d; rg -o 'é \w' "$PWD/d/f.py"; rg --files -tpy; echo piped | rg -n pi; printf '' | rg TODO; echo $?
