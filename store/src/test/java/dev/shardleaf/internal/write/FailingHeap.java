package dev.shardleaf.internal.write;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.jspecify.annotations.Nullable;

/**
 * Makes a chosen allocation of the product throw {@link OutOfMemoryError}. Its {@link Loader} loads a second copy of the product, with a
 * call to {@link #allocate} wherever that creates an object, an array or a capturing lambda, or calls a library method that may do so.
 *
 * <p>A <i>step</i> is the first time that one of those places is reached and, if repeats count, the 2nd and the 16th.
 */
@SuppressWarnings("StaticAssignmentOfThrowable") // The trial asks where the error was thrown.
public final class FailingHeap {
    private static final int[] VISITS = new int[Short.MAX_VALUE];
    private static volatile @Nullable Thread victim;
    private static int stepsLeft;
    private static boolean staysFull;
    private static boolean countsRepeats;
    private static @Nullable OutOfMemoryError error;

    private FailingHeap() {}

    /** Fails this step of the calling thread, counted from 0, and every allocation after it if the heap is to stay full. */
    public static void failAt(int step, boolean stayFull, boolean countRepeats) {
        Arrays.fill(VISITS, 0);
        stepsLeft = step;
        staysFull = stayFull;
        countsRepeats = countRepeats;
        error = null;
        victim = Thread.currentThread();
    }

    /** Lets allocations succeed again, and returns the first error that was thrown, if any. */
    public static @Nullable OutOfMemoryError mend() {
        victim = null;
        return error;
    }

    public static void allocate(int place) {
        if (victim != Thread.currentThread()) {
            return;
        }
        boolean fails = error != null ? staysFull : isStep(++VISITS[place]) && stepsLeft-- <= 0;
        if (fails && !isInitializingClass()) {
            var thrown = new OutOfMemoryError(error == null ? "first" : "later");
            error = error == null ? thrown : error;
            throw thrown;
        }
    }

    private static boolean isStep(int visit) {
        return visit == 1 || (countsRepeats && (visit == 2 || visit == 16));
    }

    /** A class whose initializer has failed would be lost to all later trials. */
    private static boolean isInitializingClass() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getMethodName().equals("<clinit>")));
    }

    static final class Loader extends ClassLoader {
        private static final Pattern LIBRARY = Pattern.compile("(java/(util|nio|time)|org/(agrona|jctools))/.*");
        private static final Pattern ALLOCATING =
                Pattern.compile("add|addAll|addLast|offer|push|put|putAll|putIfAbsent|compute.*"
                        + "|merge|copyOf.*|iterator|stream|subList|of.*|to(Array|List)|allocate|wrap|resolve");
        private static final AtomicInteger PLACES = new AtomicInteger();

        private final List<Class<?>> testClasses;

        /** These classes and their nested ones use the second copy, but their own allocations never fail. */
        Loader(Class<?>... testClasses) {
            super(FailingHeap.class.getClassLoader());
            this.testClasses = List.of(testClasses);
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("dev.shardleaf.") || name.equals(FailingHeap.class.getName())) {
                return super.loadClass(name, resolve);
            }
            Class<?> loaded = findLoadedClass(name);
            return loaded != null ? loaded : findClass(name);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
                byte[] code = Objects.requireNonNull(in, name).readAllBytes();
                if (testClasses.stream().noneMatch(test -> name.startsWith(test.getName()))) {
                    code = rewrite(code);
                }
                return defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        private static byte[] rewrite(byte[] code) {
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            ClassVisitor rewriter = new ClassVisitor(Opcodes.ASM9, writer) {
                @Override
                public MethodVisitor visitMethod(
                        int access, String name, String type, String signature, String[] thrown) {
                    return new Marker(super.visitMethod(access, name, type, signature, thrown));
                }
            };
            new ClassReader(code).accept(rewriter, 0);
            return writer.toByteArray();
        }

        private static final class Marker extends MethodVisitor {
            Marker(MethodVisitor next) {
                super(Opcodes.ASM9, next);
            }

            @Override
            public void visitTypeInsn(int opcode, String type) {
                super.visitTypeInsn(opcode, type); // First, because stack frames name a new object by this offset.
                markIf(opcode == Opcodes.NEW || opcode == Opcodes.ANEWARRAY);
            }

            @Override
            public void visitIntInsn(int opcode, int operand) {
                markIf(opcode == Opcodes.NEWARRAY);
                super.visitIntInsn(opcode, operand);
            }

            @Override
            public void visitInvokeDynamicInsn(String name, String type, Handle bootstrap, Object... arguments) {
                markIf(!type.startsWith("()") && type.endsWith(";"));
                super.visitInvokeDynamicInsn(name, type, bootstrap, arguments);
            }

            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
                markIf(LIBRARY.matcher(owner).matches()
                        && ALLOCATING.matcher(name).matches());
                super.visitMethodInsn(opcode, owner, name, type, isInterface);
            }

            private void markIf(boolean allocates) {
                if (allocates) {
                    super.visitIntInsn(Opcodes.SIPUSH, PLACES.getAndIncrement());
                    super.visitMethodInsn(
                            Opcodes.INVOKESTATIC, Type.getInternalName(FailingHeap.class), "allocate", "(I)V", false);
                }
            }
        }
    }
}
