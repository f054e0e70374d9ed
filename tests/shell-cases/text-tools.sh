printf 'c,3\na,10\nB,2\na,10\n' > n; mkdir -p d/e; echo x > d/f.md; echo 'é y' > d/e/g.txt; ln -s f.md d/link
grep -Hn -A1 '^B' n; grep -oP '(?<=a,)\d|c,\K\d' n; grep -rw é .; grep -s x missing; echo $?
echo 'a"b\c' | sed 's/\\/\\\\/g; s/"/\\"/g'
sed -i.bak -E -e 's/(.),(.*)/\2 \U\1/' -e '2,3d' -e '$a end' n; cat n; mv n.bak n
printf -- '---\nname: x\n---\nbody\n' | sed -n '/^---$/,/^---$/{ /^---$/d; p; }'
sed ':a;N;$!ba;s/\n/+/g;s/\(a,10\)\(.*\)\1/\2/' n
awk -F, 'function half(x) { return x / 2 }
  !seen[$1]++ { rows[++count] = $2 }
  END { for (i = count; i; i--) printf "%5.1f|%s\n", half(rows[i]), $0 }' n
printf 'a\nb\n\nc/\n' | awk 'BEGIN { RS = "" } /[/]/ { print NR, NF | "cat" }'
sort n | uniq -c | sort -k1,1nr -k2; sort -t, -k2n -u n | cut -d, -f2,1 | paste -sd' '
tr -s '\001-\037,' '--' < n; echo; head -n -3 n; tail -n +4 n; wc -l n d/f.md
find d -type l; find d -name e -prune -o -type f -exec echo '<{}>' \; ; find d -name '*.txt' -mmin -5 -print -quit
cp -a d/. copy; echo z > copy/f.md; rm copy/link; diff -rq d copy; diff -u --label a --label b d/f.md copy/f.md
stat -c '%s %F' n; du -h n; realpath --relative-to=d/e d/link
date -u -d '2024-03-01 -1 day' +%F; date -u -d @0 -Iseconds
echo 'scale=2; 10/3; 2^70; 1-1.50; sqrt(2) > 1' | bc
jq -nr '.a.b = "x" | [.a.b, 1] | @csv'; jq -nj '"raw\n"'
printf 'a b\0c\0' | xargs -0 -n1 echo item
echo '{"x":[{"a":1},{"a":2}],"y":0}' | jq -c '(.x[] | select(.a == 1)).a = 5, del(.x[] | select(.a == 1)), del(.y, .x[0].a, .no.such)'
