package dev.footfall.scoring;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import dev.footfall.schema.ModelFile;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one ONNX Runtime session for each distinct model in this class loader. The sessions are
 * safe for use by many threads.
 */
public final class Sessions {
  private static final Map<String, Opened> OPEN = new HashMap<>();

  /**
   * A session whose model has gained the {@link UnroutedTrees#outputs} and lost its ZipMaps.
   *
   * @param operators the kinds of node in its graph
   */
  record Opened(OrtSession session, UnroutedTrees trees, List<ZipMap> zipMaps, Set<String> operators) {}

  private Sessions() {}

  /**
   * Returns the model's session. Throws IllegalArgumentException, with a message for users, if the
   * bytes are not a model.
   */
  static synchronized Opened of(ModelFile model) {
    return OPEN.computeIfAbsent(model.hash(), unused -> open(model, UnaryOperator.identity()));
  }

  /** Returns a session for a {@link Trial}, in which no encoder refuses a category. */
  static synchronized Opened withLenientEncoders(ModelFile model) {
    return OPEN.computeIfAbsent(
        model.hash() + " lenient", unused -> open(model, Onnx::withLenientEncoders));
  }

  /**
   * Closes all sessions and the runtime, so that a Flink session cluster can unload the job's
   * classes. Nothing may be scored afterwards. Returns false if it cannot remove the runtime's
   * shutdown hook, which keeps those classes loaded.
   */
  public static synchronized boolean release() {
    if (OPEN.isEmpty()) {
      return true;
    }
    try {
      for (Opened opened : OPEN.values()) {
        opened.session().close();
      }
      OPEN.clear();
      for (Thread hook : ownShutdownHooks()) {
        Runtime.getRuntime().removeShutdownHook(hook);
        ((Runnable) read(Thread.class, "target", hook)).run();
      }
      FileUtils.deleteQuietly(
          ((Path) read(Class.forName("ai.onnxruntime.OnnxRuntime"), "tempDirectory", null))
              .toFile());
      return true;
    } catch (OrtException
        | ReflectiveOperationException
        | InaccessibleObjectException
        | IllegalStateException e) {
      return false;
    }
  }

  private static Opened open(ModelFile file, UnaryOperator<ProtoMessage> edit) {
    ProtoMessage model;
    UnroutedTrees trees;
    List<ZipMap> zipMaps;
    Set<String> operators;
    try {
      model = edit.apply(new ProtoMessage(file.bytes()));
      trees = UnroutedTrees.in(model);
      zipMaps = ZipMap.in(model);
      for (ZipMap zipMap : zipMaps) {
        model = zipMap.removedFrom(model);
      }
      operators =
          Onnx.nodes(model).map(node -> node.text(Onnx.NODE_OPERATOR)).collect(Collectors.toSet());
    } catch (IllegalArgumentException malformed) {
      // It may be in ONNX Runtime's own format. If not, the runtime says what is wrong with it.
      return new Opened(
          session(file.bytes()), new UnroutedTrees(List.of(), false), List.of(), Set.of());
    }
    return new Opened(session(trees.exposedIn(model).toArray()), trees, zipMaps, operators);
  }

  private static OrtSession session(byte[] model) {
    try {
      OrtEnvironment runtime = OrtEnvironment.getEnvironment();
      try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
        // With more threads, the order in which a forest's trees are added up depends on the size of
        // the batch, and so do the last bits of a score.
        options.setIntraOpNumThreads(1);
        options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
        return runtime.createSession(model, options);
      }
    } catch (OrtException e) {
      throw new IllegalArgumentException(
          "ONNX Runtime cannot load it; export it again (" + e.getMessage() + ")");
    } catch (LinkageError e) {
      throw new IllegalArgumentException(
          "ONNX Runtime does not run here; it needs Linux with glibc, or macOS on ARM (" + e + ")");
    }
  }

  private static List<Thread> ownShutdownHooks() throws ReflectiveOperationException {
    Class<?> registry = Class.forName("java.lang.ApplicationShutdownHooks");
    List<Thread> own = new ArrayList<>();
    synchronized (registry) {
      for (Object hook : ((Map<?, ?>) read(registry, "hooks", null)).keySet()) {
        Object task = read(Thread.class, "target", hook);
        if (task != null && task.getClass().getEnclosingClass() == OrtEnvironment.class) {
          own.add((Thread) hook);
        }
      }
    }
    return own;
  }

  private static Object read(Class<?> owner, String name, @Nullable Object instance)
      throws ReflectiveOperationException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(instance);
  }
}
