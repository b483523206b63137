@NullMarked
package dev.footfall.writer;

import org.jspecify.annotations.NullMarked;
