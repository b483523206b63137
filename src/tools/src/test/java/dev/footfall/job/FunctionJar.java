package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import javax.tools.ToolProvider;

/**
 * Builds a jar with a user-defined function that is not on the class path of the tests or the
 * servers.
 */
public final class FunctionJar {
  public static final String DECLARATION = "CREATE FUNCTION shout AS 'Shout';\n";

  private static final String SOURCE =
      """
      public class Shout extends org.apache.flink.table.functions.ScalarFunction {
        public String eval(String text) { return text + "!"; }
      }
      """;

  private FunctionJar() {}

  public static Path build(Path folder) throws IOException {
    return build(folder, SOURCE);
  }

  /**
   * Compiles the source into a jar. The source must define the class {@code Shout}, and may define
   * others.
   */
  public static Path build(Path folder, String text) throws IOException {
    Path source = Files.writeString(folder.resolve("Shout.java"), text);
    String classPath = System.getProperty("java.class.path");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", classPath, source.toString()))
        .isZero();
    Path jar = folder.resolve("my functions.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        DirectoryStream<Path> classes = Files.newDirectoryStream(folder, "*.class")) {
      for (Path file : classes) {
        out.putNextEntry(new JarEntry(file.getFileName().toString()));
        Files.copy(file, out);
      }
    }
    return jar;
  }
}
