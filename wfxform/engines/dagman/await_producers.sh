# After a failure some producer may never begin, and nor does a start that was skipped.
# Opening the folder makes NFS look again.
start=$1 reducer=$2 failed_nodes=$3 looks=0
[ "$failed_nodes" = 0 ] || exit @skip@
while read -r producer; do
    until true < ../begun && [ -e "../begun/$producer" ]; do
        [ ! -e "../begun/$reducer" ] || exit @skip@
        looks=$((looks + 1))
        [ $looks -le 15 ] || exit @defer@
        sleep 0.2
    done
done < "$start.producers"
[ ! -e "../begun/$reducer" ] || exit @skip@
