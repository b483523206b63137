package dev.footfall.scoring;

import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import dev.footfall.schema.ModelFile;
import dev.footfall.scoring.GuardedModel.Guard;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
   * A session whose model has gained the {@link UnroutedTrees#outputs} and those of the guards, and
   * has lost its ZipMaps.
   *
   * @param operators the kinds of node in its graph
   */
  record Opened(
      SharedSession session,
      UnroutedTrees trees,
      List<Guard> guards,
      List<ZipMap> zipMaps,
      Set<String> operators) {}

  private Sessions() {}

  /**
   * Returns the model's session. Throws IllegalArgumentException, with a message for users, if the
   * bytes are not a model.
   */
  static synchronized Opened of(ModelFile model) {
    return OPEN.computeIfAbsent(model.hash(), unused -> open(model));
  }

  /**
   * Frees the native memory of the model with this hash, once no thread is running it. A scorer
   * that still has the model opens it again.
   */
  public static synchronized void retire(String hash) {
    Opened opened = OPEN.remove(hash);
    try {
      if (opened != null) {
        opened.session().retire();
      }
    } catch (OrtException e) {
      throw new IllegalStateException("ONNX Runtime cannot close a session", e);
    }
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
        opened.session().retire();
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

  private static Opened open(ModelFile file) {
    try {
      return Onnx.isModel(file.bytes())
          ? openEdited(file)
          : new Opened(
              session(file, file.bytes()),
              new UnroutedTrees(List.of(), false),
              List.of(),
              List.of(),
              Set.of());
    } catch (OrtException e) {
      throw new IllegalArgumentException(
          "ONNX Runtime cannot load it; export it again (" + e.getMessage() + ")");
    } catch (LinkageError e) {
      throw new IllegalArgumentException(
          "ONNX Runtime does not run here; it needs Linux with glibc, or macOS on ARM (" + e + ")");
    }
  }

  private static Opened openEdited(ModelFile file) throws OrtException {
    ProtoMessage original = new ProtoMessage(file.bytes());
    UnroutedTrees trees = UnroutedTrees.in(original);
    List<ZipMap> zipMaps = ZipMap.in(original);
    ProtoMessage model = trees.exposedIn(original);
    for (ZipMap zipMap : zipMaps) {
      model = zipMap.removedFrom(model);
    }
    Set<String> operators =
        Onnx.nodes(model).map(node -> node.text(Onnx.NODE_OPERATOR)).collect(Collectors.toSet());
    GuardedModel guarded = GuardedModel.of(model);
    try {
      return new Opened(
          session(file, guarded.model().toArray()), trees, guarded.guards(), zipMaps, operators);
    } catch (OrtException operatorsTooOldForGuards) {
      return new Opened(session(file, model.toArray()), trees, List.of(), zipMaps, operators);
    }
  }

  private static SharedSession session(ModelFile file, byte[] model) throws OrtException {
    OrtEnvironment runtime = OrtEnvironment.getEnvironment();
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      // With more threads, the order in which a forest's trees are added up depends on the size of
      // the batch, and so do the last bits of a score.
      options.setIntraOpNumThreads(1);
      options.setSessionLogLevel(OrtLoggingLevel.ORT_LOGGING_LEVEL_FATAL);
      return new SharedSession(file, runtime.createSession(model, options));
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
