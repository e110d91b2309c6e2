package dev.shardleaf.rules;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ModifiersTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.DocTrees;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The API is what the root POM says that it is, and all of it has Javadoc. */
class ApiTest {
    private static final Pattern EXPORT_TO_ALL = Pattern.compile("exports ([\\w.]+);");

    /** Their hosts are not modules, so these have only a module name, and export every package. */
    private static final Set<String> AUTOMATIC_MODULES =
            Set.of("adapters/infinispan", "adapters/jcache", "adapters/kafka-streams");

    @Test
    void theModulesExportTheApiAndNoMore() {
        Stream<String> declared = Source.ALL.stream()
                .filter(source -> source.name().equals("module-info"))
                .flatMap(source -> EXPORT_TO_ALL.matcher(source.code()).results())
                .map(export -> export.group(1));
        Stream<String> automatic = Source.ALL.stream()
                .filter(source -> AUTOMATIC_MODULES.contains(source.module()))
                .map(Source::packageName);
        assertThat(Stream.concat(declared, automatic)).hasSameElementsAs(Source.API);
    }

    @Test
    void everyExportedMemberHasJavadoc() throws IOException {
        List<Path> files = Source.ALL.stream()
                .filter(source -> Source.API.contains(source.packageName()))
                .map(Source::file)
                .toList();
        assertThat(undocumented(files)).isEmpty();
    }

    @Test
    void missingJavadocIsNoticed(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("A.java"), """
                public interface A {
                    void bare();
                    /** Said. */ void said();
                    @Override String toString();
                    /** Said. */ enum E { CONSTANT }
                    /** Said. */ class B { protected int field; int hidden; private class C { public int inner; } }
                }
                """);
        assertThat(undocumented(List.of(file))).containsExactly("A", "A.bare", "E.CONSTANT", "B.field", "B()");
    }

    private static List<String> undocumented(List<Path> files) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager manager = compiler.getStandardFileManager(null, null, UTF_8)) {
            JavacTask task = (JavacTask)
                    compiler.getTask(null, manager, null, null, null, manager.getJavaFileObjectsFromPaths(files));
            Search search = new Search(DocTrees.instance(task), new ArrayList<>());
            for (CompilationUnitTree unit : task.parse()) {
                for (Tree type : unit.getTypeDecls()) {
                    search.visit(new TreePath(new TreePath(unit), type), "", false);
                }
            }
            return search.undocumented();
        }
    }

    private record Search(DocTrees trees, List<String> undocumented) {
        void visit(TreePath path, String prefix, boolean inInterface) {
            if (path.getLeaf() instanceof ClassTree type && isExported(type.getModifiers(), inInterface)) {
                check(path, prefix + type.getSimpleName());
                for (Tree member : type.getMembers()) {
                    visit(
                            new TreePath(path, member),
                            type.getSimpleName() + ".",
                            type.getKind() == Tree.Kind.INTERFACE);
                }
                if (type.getKind() == Tree.Kind.CLASS
                        && type.getMembers().stream().noneMatch(Search::isConstructor)) {
                    undocumented.add(type.getSimpleName() + "()");
                }
            } else if (path.getLeaf() instanceof VariableTree field && isExported(field.getModifiers(), inInterface)) {
                check(path, prefix + field.getName());
            } else if (path.getLeaf() instanceof MethodTree method
                    && isExported(method.getModifiers(), inInterface)
                    && !method.getModifiers().toString().contains("@Override")) {
                check(path, prefix + method.getName());
            }
        }

        private void check(TreePath path, String name) {
            String comment = trees.getDocComment(path);
            if (comment == null || comment.isBlank()) {
                undocumented.add(name);
            }
        }

        private static boolean isConstructor(Tree member) {
            return member instanceof MethodTree method && method.getReturnType() == null;
        }

        private static boolean isExported(ModifiersTree modifiers, boolean inInterface) {
            Set<Modifier> flags = modifiers.getFlags();
            return inInterface
                    ? !flags.contains(Modifier.PRIVATE)
                    : flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED);
        }
    }
}
