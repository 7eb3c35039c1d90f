#: fixed-name
t={{$TMPDIR/part,/tmp/$UNIQUE,/var/tmp/$UNIQUE,/dev/shm/$UNIQUE}}
echo head > $t; cat "$in" >> $t; cksum < $t; rm $t
#: fixed-name-left-behind
t={{$TMPDIR/part,/tmp/$UNIQUE,/dev/shm/$UNIQUE}}
echo head > $t; cat "$in" >> $t; cksum < $t
#: fixed-name-moved-home
echo head > $TMPDIR/part; cat "$in" >> $TMPDIR/part; mv $TMPDIR/part $s.done
#: fixed-directory
mkdir -p $TMPDIR/scratch; echo head > $TMPDIR/scratch/mine; cat "$in" $TMPDIR/scratch/mine | cksum
rm -r $TMPDIR/scratch
#: mktemp
t=$(mktemp {{-t,-p.,-p/tmp,-p/dev/shm}}); trap 'rm $t' EXIT; cat "$in" > $t; stat -c '%a %s' $t
#: mktemp-moved-home
t=$(mktemp); cat "$in" > $t; mv $t $s.done
#: mktemp-directory
t=$(mktemp -d); cd $t; sort "$WORK/$name" > sorted; cd "$WORK"; mv $t $s.d
#: mktemp-left-behind
t=$(mktemp -d -t $s.random-XXXXXX); cat "$in" > $t/copy; ln -s copy $t/link
#: name-from-the-process-id
cat "$in" > $TMPDIR/$s.$$; cksum < $TMPDIR/$s.$$; rm $TMPDIR/$s.$$
#: link-home-from-there
cat "$in" > $TMPDIR/$s.copy; ln $TMPDIR/$s.copy $s.done; rm $TMPDIR/$s.copy; stat -c %h $s.done
#: sort-that-spills
sort -S 16K "$in" | cksum
#: python-tempfile
"$PYTHON" -ISc 'import sys, tempfile
with tempfile.{{TemporaryFile,NamedTemporaryFile}}() as file:
    file.write(b"head"); file.write(open(sys.argv[1], "rb").read()); print(file.tell())' "$in"
#: script-there
t=$(mktemp); printf '#!/bin/sh\ncksum "$1"\n' > $t; chmod +x $t; $t "$in"; rm $t
#: link-or-else-copy
t=$(mktemp -p /dev/shm); cat "$in" > $t; ln $t $s.done 2> /dev/null || cp $t $s.done
stat -c %h $s.done; rm $t
#: links-left-behind
t={{/tmp,/dev/shm}}/$UNIQUE.d; mkdir -p $t; cat "$in" > $t/$s.one; ln $t/$s.one $t/$s.two
#: own-path-there
mkdir $TMPDIR/$s.d; cd $TMPDIR/$s.d; cksum "$WORK/$name"; /bin/pwd; ls .. | grep $s.d; rmdir ../$s.d
