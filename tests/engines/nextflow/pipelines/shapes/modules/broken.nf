process BROKEN {
    script: "unclosed
}
