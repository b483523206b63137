package dev.footfall.window;

import org.jspecify.annotations.Nullable;

/**
 * What one event brings to one view.
 *
 * @param key as {@link ViewKey} gives it
 * @param inputs the encoded arguments for each of the view's {@link Inputs}; null where the filter
 *     fails or an argument is NULL
 */
@SuppressWarnings("ArrayRecordComponent")
public record Contribution(String key, long time, byte[] @Nullable [] inputs) {}
