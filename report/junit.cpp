#include "report/junit.h"

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "report/wording.h"

namespace perfcal {
namespace {

using Tree = boost::property_tree::ptree;

Tree tree_of(const JunitSuite& suite, const std::string& name) {
    Tree tree;
    for (const auto& each : suite.cases) {
        Tree& test = tree.add("testcase", "");
        test.put("<xmlattr>.classname", valid_text(each.group));
        test.put("<xmlattr>.name", valid_text(each.name));
        if (each.element.empty()) continue;
        Tree& problem = test.add(each.element, valid_text(each.text));
        problem.put("<xmlattr>.message", valid_text(each.message));
        if (!each.type.empty()) problem.put("<xmlattr>.type", each.type);
    }
    const auto count = [&](const char* element) {
        return std::ranges::count(suite.cases, element, &JunitSuite::Case::element);
    };
    tree.put("<xmlattr>.name", valid_text(name));
    tree.put("<xmlattr>.tests", suite.cases.size());
    tree.put("<xmlattr>.failures", count("failure"));
    tree.put("<xmlattr>.errors", count("error"));
    tree.put("<xmlattr>.skipped", count("skipped"));
    return tree;
}

}  // namespace

std::string junit_document(const std::string& name, const std::map<std::string, JunitSuite>& of_devices,
                           const JunitSuite& whole, const std::string& notes) {
    Tree document;
    Tree& root = document.add("testsuites", "");
    root.put("<xmlattr>.name", valid_text(name));
    for (const auto& [device, suite] : of_devices) root.add_child("testsuite", tree_of(suite, device));
    root.add_child("testsuite", tree_of(whole, "perfcal")).add("system-out", valid_text(notes));
    std::ostringstream text;
    write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 2));
    return text.str();
}

}  // namespace perfcal
