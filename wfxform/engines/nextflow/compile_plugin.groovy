// Compile the plugin, for an overlay that has not found it in `settings.home`.
//
// The user's own Nextflow does this, so it needs no JDK and no network, and always fits that version.
import org.codehaus.groovy.control.CompilationUnit
import org.codehaus.groovy.control.CompilerConfiguration

def version = nextflow.BuildInfo.version
try {
    Class.forName('nextflow.trace.TraceObserverV2')
} catch (ClassNotFoundException ignored) {
    throw new IllegalStateException("it needs Nextflow 25.04 or later, and this is ${version}")
}
def store = new File(settings.home).parentFile
if (!(store.mkdirs() || store.canWrite())) settings.home = "${settings.overlay}/${settings.plugin}".toString()
def home = new File(settings.home)
if (home.isDirectory()) return
def draft = new File(home.parentFile, "draft-${UUID.randomUUID()}")
try {
    def classes = new File(draft, 'classes')
    def options = new CompilerConfiguration(targetDirectory: classes, sourceEncoding: 'UTF-8', targetBytecode: '17')
    options.optimizationOptions.indy = false  // It would take a second to link its calls.
    def unit = new CompilationUnit(options, null, new GroovyClassLoader(nextflow.plugin.Plugins.classLoader))
    unit.addSources(new File(settings.source, 'plugin').listFiles().findAll { it.name.endsWith('.groovy') } as File[])
    unit.compile()
    new File(classes, 'META-INF/services').mkdirs()
    new File(classes, 'META-INF/services/org.codehaus.groovy.transform.ASTTransformation').text = 'wfxform.CompiledCode$Listener\n'
    new File(classes, 'META-INF/MANIFEST.MF').text = 'Plugin-Id: nf-wfxform\nPlugin-Version: 1.0.0\n'
    new File(classes, 'META-INF/extensions.idx').text = 'wfxform.ObserverFactory\n'
    // Without NXF_HOME, Nextflow looks for a plugin's classes where Gradle leaves them.
    new File(draft, 'build/classes').mkdirs()
    java.nio.file.Files.createSymbolicLink(new File(draft, 'build/classes/main').toPath(), new File('../../classes').toPath())
    draft.renameTo(home)  // Another run may have been quicker.
} catch (org.codehaus.groovy.control.CompilationFailedException error) {
    org.slf4j.LoggerFactory.getLogger('nextflow.wfxform').debug('Cannot compile the plugin', error)
    throw new IllegalStateException("wfxform does not fit Nextflow ${version}")
} finally {
    draft.deleteDir()
}
