#: background-child
sort "$in" > $s.sorted & cksum reference > $s.sum; wait $!; echo $?
#: two-readers
cksum "$in" > $s.one & wc "$in" > $s.two & wait; cat $s.one $s.two
#: child-that-writes-meanwhile
(for n in 1 2 3; do echo $n; sleep 0.01; done > $s.count) & cksum "$in"; wait
#: named-pipe
t={{$s.fifo,$TMPDIR/$s.fifo}}; mkfifo $t; cat "$in" > $t & cksum < $t; wait; rm $t
#: tee
cat reference "$in" | tee $s.copy | gzip -n | zcat | wc
#: broken-pipe
yes | cat "$in" - | head -n 3
#: process-substitution
bash -c 'comm -3 <(sort "$in") <(sort reference) | cksum'
#: coprocess
bash -c 'coproc cat; exec 3<&${COPROC[0]}; sed 1q "$in" >&${COPROC[1]}; head -n 1 <&3
    eval "exec ${COPROC[1]}>&-"; wait'
#: xargs
printf '%s\n' "$in" reference "$in" | xargs -P 3 -n 1 cksum | sort
#: signal-to-a-child
sleep 600 & cksum "$in"; kill -{{TERM,KILL}} $!; wait $! 2> /dev/null; echo $?
#: signal-to-itself
dash -c 'trap "echo caught" USR1; cksum "$in"; kill -USR1 $$; echo after'
#: child-that-fails
(cksum "$in"; exit 7); echo $?
#: new-session
{{setsid -w,nice,env -i,nohup}} cksum "$in"
#: thread-pool
"$PYTHON" -ISc 'import sys, threading
sizes = []
read = lambda name: sizes.append(len(open(name).read()))
threads = [threading.Thread(target=read, args=[name]) for name in sys.argv[1:]]
[thread.start() for thread in threads], [thread.join() for thread in threads]
print(sorted(sizes))' "$in" reference "$in"
#: limit-that-expires
cksum "$in"; timeout 0.05 sleep 600; echo $?
#: pause-of-its-full-length
timed pause {{WAITS}} "$in"
#: clocks-agree
timed agree "$in"
#: write-into-a-full-pipe
perl -e 'print syswrite(STDOUT, "x" x 200000), "\n"' | (sleep 0.05; cksum "$in"; tail -c 9)
#: stopped-child
perl -MPOSIX -e '$| = 1; my $child = fork or do { kill STOP => $$; print "resumed\n"; exit };
    waitpid $child, WUNTRACED; system "cksum", $ARGV[0]; kill CONT => $child; wait' "$in"
#: spawn-with-the-input-as-stdin
"$PYTHON" -ISc 'import os, sys
opening = os.POSIX_SPAWN_OPEN, 0, sys.argv[1], os.O_RDONLY, 0
os.waitpid(os.posix_spawnp("cksum", ["cksum"], os.environ, file_actions=[opening]), 0)' "$in"
#: surroundings
cksum "$in"; {{id,ulimit -a,nproc,ls /proc/self/fd,grep -e SigBlk -e SigIgn /proc/self/status}}
#: environment
cksum "$in"; env | cut -d= -f1 | sort | cksum
