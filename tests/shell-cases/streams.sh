{ echo a; echo b >&2; echo c; } 2>&1 | cat
echo old > f; echo "$(cat f) new" > f; cat f
if true; then
  cat <<END
    indented $((1 + 1)) é \$x
END
fi
read -r first rest <<< "é 中 z"; echo "${#first} $rest"
printf '1\n2\n3\n' > n
while read -r line; do python3 -c "print($line * 2)"; done < n
cat n | { read -r _; cat; }
cat n | if true; then wc -l; fi
exec 3< n; read -r -u 3 a; read -r b <&3; echo "$a$b"
diff <(sort -r n) <(tac n) && python3 -c 'import sys; print(open(sys.argv[1]).read())' <(echo sub)
echo piped | cat /dev/stdin > /dev/null; echo err 2> /dev/null > /dev/stderr
printf '\xff\0\303\251' | xxd; echo -e '\xe2\x9c\x93 \u2713'
head -c 100000 /dev/urandom > random
{ bash -c 'cat random'; } | gzip | gunzip | base64 | base64 -d | cmp - random && echo intact
python3 -c '
import gzip, subprocess
data = open("random", "rb").read()
print(subprocess.check_output(["cat", "random"]) == data)
print(gzip.decompress(subprocess.check_output("gzip -c random", shell=True)) == data)'
printf 'caf\351 a\n' > latin1; sed -i s/a$/b/ latin1; cat latin1 | tr b c | awk '{print}' | od -An -tx1
