#: rename
cat "$in" > $s.tmp; mv $s.tmp $s.done
#: rename-over
echo old > $s.done; cat "$in" > $s.tmp; mv -{{f,b,n}} $s.tmp $s.done 2> /dev/null
#: rename-a-directory
mkdir -p $s.tmp/deep; cd $s.tmp/deep; cat "$WORK/$name" > copy; cd "$WORK"; mv $s.tmp $s.done
#: rename-while-open
exec 3> $s.tmp; echo before >&3; mv $s.tmp $s.done; cat "$in" >&3
#: remove-while-open
echo kept > $s.gone; exec 3< $s.gone; rm $s.gone; cksum "$in"; cat <&3
#: hard-link
echo first > $s.one; ln $s.one $s.two; cat "$in" >> $s.two; stat -c '%h %s' $s.one
[ $s.one -ef $s.two ] && echo one file
#: link-to-the-input
ln -s "$in" $s.link; cksum $s.link; readlink -f $s.link
#: dangling-link
ln -s $s.target $s.link; cat "$in" > $s.link
#: link-to-a-directory
mkdir -p $s.d/e; ln -s $s.d/e $s.link; cat "$in" > $s.link/../copy; ls $s.d
#: copy
cp -{{p,a,r,L}} "$in" $s.copy
#: modes
install -D -m {{400,640,755}} "$in" $s.d/copy; chmod {{700,2775,1777}} $s.d
stat -c '%a %U %G' $s.d $s.d/copy
#: umask
umask 027; mkdir $s.d; cat "$in" > $s.d/copy
#: edit-in-place
cat "$in" > $s.copy; {{sed,perl -p}} -i.bak -e s/k/K/ $s.copy
#: sparse
dd if="$in" of=$s.sparse bs=4k seek=40 status=none; truncate -s +9999 $s.sparse
#: split
split -n l/3 "$in" $s.piece.; cat $s.piece.* | cksum; rm $s.piece.ab
#: tar
tar c --mtime=@0 "$name" reference | cksum
#: zip
zip -q $s.zip "$name"; unzip -p $s.zip | cksum; rm $s.zip
#: list-own-files
mkdir $s.d; touch $s.d/z $s.d/.y; cp "$in" $s.d/x; ls -A $s.d
find $s.d -type f -printf '%p %s %n\n' | sort
#: list-the-directory
{{ls,echo *,find . -type f}} | grep -o '[abc]\.txt' | sort; cksum "$in"
#: glob
cat "$(dirname "$in")"/[abc].txt | cksum
#: stat
stat -c '%n %F %s %a %h %U %G' "$in"; du -b "$in"
#: own-path
pwd -P; realpath "$in"; readlink /proc/self/cwd; readlink /proc/self/fd/0 < "$in"
#: no-clobber
set -C; cat "$in" > $s.once; (echo again > $s.once) 2> /dev/null || echo refused
#: directory-not-empty
mkdir $s.d; cp "$in" $s.d; rmdir $s.d 2>&1; rm -r $s.d; ls -d $s.d 2>&1
#: extended-attribute
cat "$in" > $s.copy
"$PYTHON" -ISc 'import os, sys
try:
    os.setxattr(sys.argv[1], "user.origin", b"input")
except OSError as error:
    print(error)
print(os.listxattr(sys.argv[1]))' $s.copy
#: run-own-script
printf '#!/bin/sh\necho "$0"; cksum "$1"\n' > $s.sh; chmod +x $s.sh; ./$s.sh "$in"
#: read-own-script
echo 'wc -l "$in"' > $s.sh; {{.,dash,bash}} ./$s.sh
#: run-own-binary
mkdir $s.bin; cp "$(command -v cksum)" $s.bin; PATH=$WORK/$s.bin:$PATH; cksum "$in"; rm -r $s.bin
#: lock-own-file
exec 9> $s.lock; flock -{{x,s}} 9; cksum "$in"; flock -n $s.lock true || echo still locked
#: beside-the-inputs
cat "$in" > parts/$s.copy; ls parts
#: list-unsorted
mkdir $s.d; touch $s.d/z $s.d/y $s.x; cp "$in" $s.d/x; ls -U {{$s.d,.}}
#: one-filesystem
mkdir $s.d; cp "$in" $s.d/copy; stat -c %d . "$in" $s.d/copy | uniq | wc -l; find . -xdev -name copy | sort
#: same-file
cat "$in" > $s.one; ln $s.one $s.two; find . -samefile $s.one | sort; du -cb $s.one $s.two
#: links-to-the-directory
mkdir $s.d $s.e; cksum "$in"; rmdir $s.e; stat -c %h .
#: path-of-an-own-file
mkdir $s.d; cd $s.d; cat "../$name" > copy; /bin/pwd; readlink /proc/self/fd/0 < copy; ln -sr copy ../$s.link
#: unnamed-file
"$PYTHON" -ISc 'import os, sys
here = os.open(".", os.O_RDONLY); file = os.open(".", os.O_TMPFILE | os.O_WRONLY, 0o644)
os.write(file, open(sys.argv[1], "rb").read())
os.link(f"/proc/self/fd/{file}", sys.argv[2], dst_dir_fd=here)' "$in" $s.named
#: import-own-module
mkdir $s.d; cd $s.d; echo 'import sys; print(len(open(sys.argv[1]).read()))' > own.py
"$PYTHON" -Sc 'import own' "../$name"; ls; rm -rf __pycache__
#: script-with-an-interpreter
printf '#!/usr/bin/env perl\nuse Cwd "abs_path"; print abs_path($0), -s $ARGV[0];' > $s.pl
chmod +x $s.pl; $WORK/$s.pl "$in"
#: git
git init -q --template= $s.d 2> /dev/null; cp "$in" $s.d/table; cd $s.d; git add table; git write-tree
git diff-files; rm -rf .git
