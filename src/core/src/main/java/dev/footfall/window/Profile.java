package dev.footfall.window;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One key's features at one instant. Nobody alters its contents after it is made.
 *
 * @param key the key columns, each as {@link dev.footfall.value.ValueText} gives it
 * @param values one for each of the view's features
 * @param changed the features that differ from this key's previous profile; null when the row must
 *     be written whole
 */
@SuppressWarnings("ArrayRecordComponent")
public record Profile(
    List<String> key, long asOf, @Nullable Object[] values, @Nullable BitSet changed) {}
