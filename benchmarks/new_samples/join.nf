process JOIN {
    input:
    path parts

    output:
    path 'joined.txt'

    script:
    "for part in ${parts}; do cat \$part; sleep 0.2; done > joined.txt"
}
