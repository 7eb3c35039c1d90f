#: timeout
timeout {{-sTERM,-sKILL,--foreground}} $LIMIT cksum "$in"; echo $?
#: watchdog
sleep $LIMIT & cksum "$in"; { kill $!; wait $!; } 2> /dev/null; echo $?
#: date
began=$(date +%s); cksum "$in"; [ $(($(date +%s) - began)) -le $LIMIT ] && echo in time
#: bash-clock
bash -c 'began=${{SECONDS,EPOCHSECONDS}}; cksum "$in"
    ((${{SECONDS,EPOCHSECONDS}} - began <= LIMIT)) && echo in time'
#: bash-read
cat "$in" | bash -c 'read -r -t $LIMIT line; echo "$? $line"; cat > /dev/null'
#: uptime
IFS=. read -r began _ < /proc/uptime; cksum "$in"; IFS=. read -r ended _ < /proc/uptime
[ $((ended - began)) -le $LIMIT ] && echo in time
#: time-between-own-files
touch $s.began; cksum "$in"; touch $s.ended
[ $(($(stat -c %Y $s.ended) - $(stat -c %Y $s.began))) -le $LIMIT ] && echo in time
#: polling-loop
(cksum "$in" > $s.tmp; mv $s.tmp $s.done) &
n=0; until [ -e $s.done ] || [ $n -ge $LIMIT ]; do sleep 1; n=$((n + 1)); done
[ -e $s.done ] && echo in time; wait
#: wait-for-an-own-lock
exec 9> $s.lock; flock 9; (exec 9>&-; flock -w $LIMIT $s.lock true; echo $? > $s.got) &
cksum "$in"; flock -u 9; wait
#: perl-alarm
perl -e '$SIG{ALRM} = sub { print "late\n" }; alarm $ENV{LIMIT};
    system "cksum", $ARGV[0]; alarm 0' "$in"
#: perl-select
perl -e 'open my $child, "-|", "cksum", $ARGV[0]; vec(my $bits, fileno $child, 1) = 1;
    print scalar select($bits, undef, undef, $ENV{LIMIT}), <$child>' "$in"
#: python-thread
"$PYTHON" -ISc 'import os, sys, threading
thread = threading.Thread(target=lambda: open(sys.argv[1]).close())
thread.start(); thread.join(int(os.environ["LIMIT"])); print(thread.is_alive())' "$in"
#: python-child
"$PYTHON" -ISc 'import os, subprocess, sys
try:
    subprocess.run(["cksum", sys.argv[1]], timeout=int(os.environ["LIMIT"]))
except subprocess.TimeoutExpired:
    print("late")' "$in"
#: python-clock
"$PYTHON" -ISc 'import os, sys, time
clock = time.{{time,monotonic,perf_counter}}
began = clock(); open(sys.argv[1]).close(); print(clock() - began < int(os.environ["LIMIT"]))' "$in"
#: c-clock
{{timed,timed-static}} clock {{CLOCKS}} "$in"
#: c-wait-for-a-thread
timed thread {{WAITS}} "$in"
#: c-wait-for-a-child
timed-static child {{WAITS}} "$in"
