#: change-the-mode-of-the-input
chmod 600 "$in"; cksum "$in"
#: change-the-flags-of-the-input
chattr +d "$in" 2> /dev/null; cksum "$in"
#: hard-link-to-the-input
ln "$in" $s.link; stat -c %h "$in"
#: replace-an-undeclared-file
cat "$in" {{>,>>}} stale
#: remove-an-undeclared-file
rm stale; cksum "$in"
#: take-what-a-producer-left
cat $TMPDIR/part "$in" 2>&1 | cksum; ls $TMPDIR | grep -x -e part -e scratch
#: address-sanitizer
timed-sanitized copy "$in" 2> /dev/null | cat
#: fail
cksum "$in"; echo exit 3 > last-words
