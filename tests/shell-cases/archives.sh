mkdir -p d/e; echo 'é' > d/f.md; echo y > d/e/run; chmod +x d/e/run
tar czf a.tgz d; tar tf a.tgz | sort; mkdir out; tar -xzf a.tgz -C out --strip-components=1
diff -r d out && test -x out/e/run && echo same
tar cf - --exclude='*.md' d | tar t | sort
python3 -c 'import tarfile; print(tarfile.open("a.tgz").extractfile("d/f.md").read())'
zip -qr a.zip d -x '*.md'; zip -q a d/f.md; zip -T a.zip; zipinfo -1 a.zip | sort
unzip -q a.zip -d unzipped; diff -r d unzipped/d && test -x unzipped/d/e/run && unzip -p a.zip '*.md'
python3 -c 'import zipfile; print(zipfile.ZipFile("a.zip").read("d/f.md"))'
sha256sum d/f.md | tee sums; sha256sum -c sums; md5sum < d/f.md; shasum d/f.md
gzip d/f.md; zcat d/f.md.gz; head -c -4 d/f.md.gz > cut.gz; gunzip cut.gz 2> /dev/null || ls cut*
