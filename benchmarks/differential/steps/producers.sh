#: at-once
pause; cat > "$in"
#: in-two-halves
echo "k0	0" > "$in"; pause; cat >> "$in"
#: renamed-into-place
t=$(mktemp -t ${name##*/}.random-XXXXXX); pause; cat > $t; mv $t "$in"
#: fixed-name-meanwhile
t={{$TMPDIR/part,/tmp/$UNIQUE,/var/tmp/$UNIQUE,/dev/shm/$UNIQUE}}
echo "$name" > $t; pause; cat $t; rm $t; cat > "$in"
#: fixed-name-at-the-end
t={{$TMPDIR/part,/tmp/$UNIQUE,/dev/shm/$UNIQUE}}
pause; cat > $t; mv $t "$in"
#: fixed-name-left-behind
pause; tee $TMPDIR/part > "$in"
#: fixed-directory
pause; mkdir $TMPDIR/scratch; ls -A $TMPDIR | sed "s/random-.*//"; rm -r $TMPDIR/scratch
cat > "$in"
#: lock-meanwhile
exec 9< $OUTSIDE/lock; flock -n -s 9; echo $?; pause; cat > "$in"
#: lock-at-the-end
pause; flock -n $OUTSIDE/lock true; echo $?; mkdir $OUTSIDE/busy && rmdir $OUTSIDE/busy; cat > "$in"
#: record-lock-at-the-end
pause; timed lock $OUTSIDE/lock; cat > "$in"
#: log
echo "$name began" >> $OUTSIDE/log; pause; cat > "$in"; echo "$name ended" >> $OUTSIDE/log
