// Calls polyops through P/Invoke. The library lies where NuGet puts it, beside the program:
// runtimes/linux-x64/native/libpolyops.so, runtimes/win-x64/native/polyops.dll and so on.

using System;
using System.Runtime.InteropServices;

static class Polyops {
  const string Library = "polyops";

  // size_t is UIntPtr. The runtime pins these arrays for the call, and copies nothing.
  [DllImport(Library, EntryPoint = "polyops_add_f32")]
  public static extern void Add(float[] a, float[] b, [Out] float[] sum, UIntPtr n);

  [DllImport(Library, EntryPoint = "polyops_sgemm")]
  public static extern int Sgemm(int transposeA, int transposeB, UIntPtr m, UIntPtr n, UIntPtr k,
                                 float alpha, float[] a, UIntPtr lda, float[] b, UIntPtr ldb,
                                 float beta, [In, Out] float[] c, UIntPtr ldc);

  // These return IntPtr, since the runtime would free a string, which the library owns.
  [DllImport(Library, EntryPoint = "polyops_selected_target")]
  public static extern IntPtr SelectedTarget(string kernel);

  [DllImport(Library, EntryPoint = "polyops_last_error")]
  public static extern IntPtr LastError();
}

static class Program {
  static void Main() {
    Console.WriteLine("target: " + Marshal.PtrToStringAnsi(Polyops.SelectedTarget("add_f32")));
    float[] matrix = {1, 2, 3, 4, 5, 6};
    UIntPtr two = (UIntPtr)2, three = (UIntPtr)3;

    var sum = new float[3];
    Polyops.Add(matrix, new float[] {10, 20, 30}, sum, three);
    Console.WriteLine("flat: " + string.Join(" ", sum));

    var product = new float[4];
    if (Polyops.Sgemm(0, 1, two, two, three, 1, matrix, three, matrix, three, 0, product, two) != 0)
      throw new ArgumentException(Marshal.PtrToStringAnsi(Polyops.LastError()));
    Console.WriteLine("product: " + string.Join(" ", product));
  }
}
