#: copy-if-newer
sleep 0.02; cp reference $s.copy; cp -u "$in" $s.copy
#: own-file-is-newer
sleep 0.02; echo > $s.stamp; [ $s.stamp -nt "$in" ] && echo newer; find "$in" -newer $s.stamp
#: copy-is-newer
sleep 0.02; cat "$in" > $s.copy; [ "$in" -ot $s.copy ] && echo older
#: own-files-keep-their-order
echo > $s.older; cksum "$in"; sleep 0.02; echo > $s.newer; ls -t $s.older $s.newer
#: sorted-by-time
sleep 0.02; touch $s.stamp; ls -{{t,tc}} "$in" $s.stamp
#: make
sleep 0.02; echo up to date > $s.made
printf '%s: %s\n\tcp $< $@\n' $s.made "$in" | make -f - 2>&1
#: input-is-not-from-the-future
now=$(date +%s%N); [ "$(date -r "$in" +%s%N)" -le $now ] && echo past
#: age-of-the-input
find "$in" -mmin -60 ! -newermt now
perl -e 'print -M $ARGV[0] > -1.5 / 86400 ? "past\n" : "future\n"' "$in"
#: long-listing
ls -l "$in" | grep -c ' [0-9][0-9]:[0-9][0-9] '
#: untar
mkdir $s.d; tar c --format=posix "$name" | tar x -C $s.d 2>&1
#: own-file-agrees-with-the-clock
before=$(date +%s%N); sleep 0.02; cat "$in" > $s.copy; sleep 0.02; after=$(date +%s%N)
made=$(stat -c %.9{{Y,Z}} $s.copy | tr -d .)
[ $before -lt $made ] && [ $made -lt $after ] && echo between
#: time-of-an-open-file
sleep 0.02
perl -MTime::HiRes=time -e 'open my $own, ">", $ARGV[1]; syswrite $own, "x";
    open my $input, "<", $ARGV[0];
    my ($made, $given) = map { (stat $_)[9] } $own, $input;
    print $given <= $made && $made <= time ? "in order\n" : "out of order\n"' "$in" $s.own
#: own-file-keeps-its-time
echo > $s.stamp; before=$(stat -c %y $s.stamp); cksum "$in"
[ "$before" = "$(stat -c %y $s.stamp)" ] && echo unchanged
#: time-taken-from-the-input
touch -r "$in" $s.stamp; [ $s.stamp -nt "$in" ] || [ $s.stamp -ot "$in" ] || echo equal
#: time-taken-from-an-own-file
cat "$in" > $s.one; sleep 0.02; cp -p $s.one $s.two
[ $s.one -nt $s.two ] || [ $s.one -ot $s.two ] || echo equal
#: time-taken-from-the-clock
cat "$in" > $s.older; sleep 0.02; touch -d "$(date -Ins)" $s.newer; sleep 0.02; ls -t $s.*er
#: fixed-time
cat "$in" > $s.copy; touch -d {{2003-04-05,2090-01-01}} $s.copy; date -r $s.copy +%F
#: gzip-keeps-the-time
cat "$in" > $s.copy; gzip -n $s.copy; [ "$in" -nt $s.copy.gz ] || echo not older
#: temporary-file-is-newer
sleep 0.02; t=$(mktemp); [ $t -nt "$in" ] && echo newer; rm $t
#: directory-is-newer
sleep 0.02; mkdir $s.d; [ $s.d -nt "$in" ] && echo newer; [ . -nt "$in" ] && echo so is this one
#: time-from-now
cat "$in" > $s.copy; touch -d '{{-1,+1}} hour' $s.copy; [ $s.copy -nt "$in" ]; echo $?
#: untar-own-files
mkdir $s.d; cat "$in" > $s.copy; tar c --format=posix $s.copy | tar x -C $s.d 2>&1
[ $s.copy -nt $s.d/$s.copy ] || [ $s.copy -ot $s.d/$s.copy ] || echo equal
#: rename-keeps-the-time
echo > $s.tmp; cksum "$in"; sleep 0.02; echo > $s.newer; mv $s.tmp $s.older
