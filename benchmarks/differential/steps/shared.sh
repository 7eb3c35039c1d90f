#: append-to-a-log
echo "$s began" >> $OUTSIDE/log; cksum "$in" >> $OUTSIDE/log
#: append-through-the-parent
echo "$s began" >> ../outside/log; cksum "$in"
#: append-through-a-link
ln -s $OUTSIDE/log $s.log; echo "$s began" >> $s.log; cksum "$in"
#: change-a-name
{{mkdir,touch,mkfifo}} $OUTSIDE/$s.new; cksum "$in"
#: change-a-file
{{rm,touch,chmod 600,truncate -s0}} $OUTSIDE/settings; cksum "$in"
#: read-the-log
cat $OUTSIDE/log "$in" | cksum
#: lock
exec 9< $OUTSIDE/lock; flock -n -{{s,x}} 9; echo $?; cksum "$in"
#: record-lock
"$PYTHON" -ISc 'import fcntl, sys
lock = open(sys.argv[1]); fcntl.lockf(lock, fcntl.LOCK_SH); print(len(open(sys.argv[2]).read()))' \
    $OUTSIDE/lock "$in"
#: directory-as-a-lock
mkdir $OUTSIDE/busy; cksum "$in"; rmdir $OUTSIDE/busy
#: datagram
bash -c 'echo $s > /dev/udp/127.0.0.1/$PORT'; cksum "$in"
#: signal
kill -USR1 $BYSTANDER; cksum "$in"
