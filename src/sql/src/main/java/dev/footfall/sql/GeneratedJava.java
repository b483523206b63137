package dev.footfall.sql;

import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.table.functions.SpecializedFunction.ExpressionEvaluator;
import org.codehaus.janino.SimpleCompiler;

/**
 * Adjusts and tries out the Java that Flink has generated. Flink compiles it only when a task
 * starts, and on a failure prints all of it to standard output.
 */
final class GeneratedJava {
  private GeneratedJava() {}

  /**
   * Gives the class a name that Flink never generates. Functions such as ARRAY_CONTAINS have
   * generated classes of their own, and would load this one instead if the names were equal.
   *
   * @return the new source. Flink has no method that gives it, and opening the evaluator would run
   *     user code.
   */
  static String rename(ExpressionEvaluator evaluator) {
    try {
      Object generated = FieldUtils.readField(evaluator, "generatedClass", true);
      String name = (String) FieldUtils.readField(generated, "className", true);
      for (String field : List.of("className", "code", "splitCode")) {
        String text = (String) FieldUtils.readField(generated, field, true);
        FieldUtils.writeField(generated, field, text.replace(name, "Outer" + name), true);
      }
      return (String) FieldUtils.readField(generated, "splitCode", true);
    } catch (IllegalAccessException failure) {
      throw new IllegalStateException("Flink's generated code cannot be changed", failure);
    }
  }

  static boolean compiles(String source, ClassLoader userCode) {
    SimpleCompiler janino = new SimpleCompiler();
    janino.setParentClassLoader(userCode);
    try {
      janino.cook(source);
      return true;
    } catch (org.codehaus.commons.compiler.CompileException | RuntimeException invalid) {
      return false;
    }
  }
}
