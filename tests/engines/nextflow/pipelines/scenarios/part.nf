process PART {
    tag "${name}"

    input:
    val name

    output:
    tuple val(name), path("${name}.txt")

    script:
    """
    turn ${task.process} ${name}
    echo ${name} > ${name}.txt
    """
}
