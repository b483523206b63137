@NullMarked
package dev.footfall.batch;

import org.jspecify.annotations.NullMarked;
