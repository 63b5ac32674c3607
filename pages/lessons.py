from ui.lessons_page import lessons_page

lessons_page()
