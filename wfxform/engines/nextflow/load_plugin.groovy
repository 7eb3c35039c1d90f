// Start the plugin from an overlay, which gives this script its `settings`.
//
// The user's own Nextflow compiles the plugin once, so it needs no JDK and no network, and always
// fits that version. It is not listed under `plugins`, which stays the pipeline's own.
import nextflow.plugin.Plugins
import org.codehaus.groovy.control.CompilationUnit
import org.codehaus.groovy.control.CompilerConfiguration

def ID = 'nf-wfxform'
System.getProperties().put('wfxform.settings', settings)
if (Plugins.manager == null || Plugins.manager.getPlugin(ID)) return
def version = nextflow.BuildInfo.version
try {
    Class.forName('nextflow.trace.TraceObserverV2')
} catch (ClassNotFoundException ignored) {
    throw new IllegalStateException("it needs Nextflow 25.04 or later, and this is ${version}")
}
def sources = new File(settings.source, 'plugin').listFiles().findAll { it.name.endsWith('.groovy') }.sort()
def store = new File(nextflow.Const.APP_HOME_DIR.toFile(), 'wfxform')
if (!(store.mkdirs() || store.canWrite())) store = new File(settings.overlay)
def home = new File(store, "${ID}-${version}-${sources*.text.join().md5()}")
if (!home.isDirectory()) {
    store.mkdirs()
    def draft = new File(store, "draft-${UUID.randomUUID()}")
    try {
        def classes = new File(draft, 'classes')
        def options = new CompilerConfiguration(targetDirectory: classes, sourceEncoding: 'UTF-8', targetBytecode: '17')
        options.optimizationOptions.indy = false  // It would take a second to link its calls.
        def unit = new CompilationUnit(options, null, new GroovyClassLoader(Plugins.classLoader))
        unit.addSources(sources as File[])
        unit.compile()
        new File(classes, 'META-INF/services').mkdirs()
        new File(classes, 'META-INF/services/org.codehaus.groovy.transform.ASTTransformation').text = 'wfxform.CompiledCode$Listener\n'
        new File(classes, 'META-INF/MANIFEST.MF').text = "Plugin-Id: ${ID}\nPlugin-Version: 1.0.0\n"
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
}
Plugins.manager.startPlugin(Plugins.manager.loadPlugin(home.toPath()))
