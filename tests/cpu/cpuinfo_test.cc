// cpuinfo's second opinion on this machine.

#include <cpuinfo.h>
#include <gtest/gtest.h>
#include <polyisa/cpu/survey.h>
#include <polyops.h>

#include <map>
#include <string>

namespace {

std::map<std::string, bool> cpuinfo_features() {
  return {
      {"sse3", cpuinfo_has_x86_sse3()},
      {"ssse3", cpuinfo_has_x86_ssse3()},
      {"sse4.1", cpuinfo_has_x86_sse4_1()},
      {"sse4.2", cpuinfo_has_x86_sse4_2()},
      {"popcnt", cpuinfo_has_x86_popcnt()},
      {"cx16", cpuinfo_has_x86_cmpxchg16b()},
      {"avx", cpuinfo_has_x86_avx()},
      {"avx2", cpuinfo_has_x86_avx2()},
      {"fma", cpuinfo_has_x86_fma3()},
      {"f16c", cpuinfo_has_x86_f16c()},
      {"bmi", cpuinfo_has_x86_bmi()},
      {"bmi2", cpuinfo_has_x86_bmi2()},
      {"lzcnt", cpuinfo_has_x86_lzcnt()},
      {"movbe", cpuinfo_has_x86_movbe()},
      {"adx", cpuinfo_has_x86_adx()},
      {"aes", cpuinfo_has_x86_aes() || cpuinfo_has_arm_aes()},
      {"pclmul", cpuinfo_has_x86_pclmulqdq()},
      {"sha", cpuinfo_has_x86_sha()},
      {"gfni", cpuinfo_has_x86_gfni()},
      {"vaes", cpuinfo_has_x86_vaes()},
      {"avx512f", cpuinfo_has_x86_avx512f()},
      {"avx512cd", cpuinfo_has_x86_avx512cd()},
      {"avx512dq", cpuinfo_has_x86_avx512dq()},
      {"avx512bw", cpuinfo_has_x86_avx512bw()},
      {"avx512vl", cpuinfo_has_x86_avx512vl()},
      {"avx512vnni", cpuinfo_has_x86_avx512vnni()},
      {"avx512vbmi", cpuinfo_has_x86_avx512vbmi()},
      {"avx512bf16", cpuinfo_has_x86_avx512bf16()},
      {"neon", cpuinfo_has_arm_neon()},
      {"crc", cpuinfo_has_arm_crc32()},
      {"dotprod", cpuinfo_has_arm_neon_dot()},
      {"sve", cpuinfo_has_arm_sve()},
  };
}

class Cpuinfo : public testing::Test {
  void SetUp() override {
    if (!cpuinfo_initialize()) GTEST_SKIP() << "cpuinfo cannot read this machine";
  }
};

TEST_F(Cpuinfo, AgreesOnTheFeatures) {
  for (const auto& [name, present] : cpuinfo_features()) {
    EXPECT_EQ(polyops_has_feature(name.c_str()), int{present}) << name;
  }
}

TEST_F(Cpuinfo, AgreesWithTheSystemOnTheCaches) {
  const polyisa::cpu::Hardware own = polyisa::cpu::survey();
  ASSERT_STREQ(own.source, "system");
#ifdef __x86_64__
  EXPECT_EQ(own.l1_bytes, cpuinfo_get_l1d_cache(0)->size);
  EXPECT_EQ(own.l2_bytes, cpuinfo_get_l2_cache(0)->size);
#endif
  EXPECT_LE(own.cores, cpuinfo_get_processors_count());
}

TEST_F(Cpuinfo, NamesTheCpuWhereTheProgramHasIt) {
  const std::string report = polyops_report();
  EXPECT_NE(report.find("\"source\": \"cpuinfo\""), std::string::npos);
  EXPECT_NE(report.find(cpuinfo_get_package(0)->name), std::string::npos);
}

}  // namespace
