#: copy
{{cat,tac,sort,uniq,nl,rev,expand,base64,cksum,md5sum,sha256sum,wc,head,tail}} "$in"
#: from-stdin
{{cat,tac,sort,cksum,wc,tail}} < "$in"
#: busybox
busybox {{cat,sort,wc,md5sum,tail}} "$in"
#: with-reference
{{paste,cat,cksum}} reference "$in"
#: count-keys
cut -f1 "$in" | sort | uniq -c | sort -k1,1nr -k2 | sed 5q
#: join
sort "$in" | join -j1 - reference | cksum
#: awk-into-files
awk -v s="$s" '{ print $2 > (s "." $1) }' "$in"
#: grep
grep -c k1 "$in" reference
#: compare
{{cmp,diff}} "$in" reference | sed 3q
#: compress
{{gzip -n,bzip2,xz}} -1 < "$in" > $s.packed
#: read-loop
n=0
while read -r key value && [ $n -lt 20 ]; do echo "$value $key"; n=$((n + 1)); done < "$in"
#: here-document
bash -c 'cat <<END
$(cat "$in")
END'
#: perl
perl -ane '$sum{$F[0]} += $F[1]; END { print "$_ $sum{$_}\n" for sort keys %sum }' "$in"
#: mmap
"$PYTHON" -ISc 'import mmap, sys
with open(sys.argv[1]) as file:
    print(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)[-40:])' "$in"
#: sqlite
sqlite3 $s.db 'pragma synchronous=off' 'create table t(k, v)' '.mode tabs' ".import $in t" \
    'select k, count(*) from t group by k'
#: to-stderr
echo "note: $(wc -l < "$in") lines" >&2
#: stream-by-name
cat /dev/stdin < "$in" | tee /dev/null | cat /dev/fd/0
#: test-first
[ -{{e,f,r,s}} "$in" ] && wc -c "$in"
[ -e optional ] || echo no optional file
#: kind-of-stdout
[ -p /dev/stdout ] && echo pipe; cksum "$in"
#: append-to-stdout-by-name
cksum "$in" >> /dev/stdout
